# An object's keypoints, in the order they were given. One message for each frame that was
# processed, also while the object is lost.

# The header of the camera's image.
std_msgs/Header header

# The object's.
uint8 id

Keypoint[] keypoints

# As in TrackedObjectArray.
string spatial_frame_id
