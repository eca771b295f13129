# An object's keypoints. One message for each frame that was processed, also while it is lost.

# The header of the camera's image.
std_msgs/Header header

# The object's.
uint8 id

# In the order they were given.
Keypoint[] keypoints

# As in TrackedObjectArray.
string spatial_frame_id
