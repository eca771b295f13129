# Every object, lost ones included, in order of id. One message for each frame that was processed.

# The header of the camera's image.
std_msgs/Header header

# The size of that image, in pixels.
uint32 image_width
uint32 image_height

TrackedObject[] objects
