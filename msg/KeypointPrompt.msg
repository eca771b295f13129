# A SetKeypoints request as a message, so that it can be recorded and replayed. The node obeys
# these on ~/apply_keypoints, and publishes one on ~/keypoint_prompts for every change it makes.

# It takes effect once a frame with this stamp or a later one has been tracked; 0 is at once.
std_msgs/Header header

# These are as in SetKeypoints.
uint8 id
string name
string[] keypoint_names
geometry_msgs/Point[] keypoints
sensor_msgs/Image image
sensor_msgs/Image mask
