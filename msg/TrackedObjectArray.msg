# Every object, lost ones included, in order of id. One message for each frame that was processed.

# The header of the camera's image.
std_msgs/Header header

# The size of that image, in pixels.
uint32 image_width
uint32 image_height

# Empty when nothing is being tracked.
TrackedObject[] objects

# The TF frame of every bearing, position, extent and velocity: the target_frame parameter, else
# header.frame_id, an optical frame with x to the right, y down and z forward.
string spatial_frame_id
