# One object in one frame.
#
# Pixels are those of the camera's image: x to the right, y down, and (0, 0) at the centre of the
# top-left pixel. Metres are in the array's spatial_frame_id.
# A value whose *_valid flag is false is all zero and means nothing. All are false while lost.

uint8 LOST=0
uint8 TRACKING=1

# 1 to 255; also the object's value in ~/labels.
uint8 id

# The name it was given, else object_<id>. Its topics are below ~/<name>/.
string name

# LOST when its mask is empty, or while a late mask catches up. Check this before using any position.
uint8 state

# The probability that most of the mask is on the object; 0 while lost.
# The paper model has no such estimate, and gives its pixels' mean certainty, 0.5 to 1.
float32 confidence

# Mean position of the mask's pixels, which may lie outside the mask, as in a ring.
# x and y are NaN while lost; z is always 0.
geometry_msgs/Point centroid

# The smallest box that holds the mask, in pixels; all zero while lost.
sensor_msgs/RegionOfInterest box

# Number of pixels in the mask.
uint32 area

# A pixel of the mask that is far from its outline. x and y are NaN while lost; z is always 0.
geometry_msgs/Point inside_point

# Radians from the image's x axis to the mask's long axis, -pi/2 to pi/2; clockwise on screen.
float32 orientation

# Length over width of the mask's best-fitting ellipse; 0 while lost.
# Near 1 there is no long axis, and orientation is noise.
float32 elongation

# Pixels per second of the centroid, over the last 0.2 s of stamps; z is always 0.
# Valid from the second frame after a start, a correction, a loss or a jump in time.
bool pixel_velocity_valid
geometry_msgs/Vector3 pixel_velocity

# Unit vector from the camera towards the centroid. Needs camera_info.
bool bearing_valid
geometry_msgs/Vector3 bearing

# Needs camera_info, and depth of this moment on the object. The flag covers extent too.
bool position_valid

# Metres: the point on the bearing at the median depth of the mask's interior.
# It is on the surface that the camera sees, not at the object's centre.
geometry_msgs/Point position

# Metres: the size of that surface along the x, y and z of spatial_frame_id.
geometry_msgs/Vector3 extent

# Metres per second of position, over the last 0.2 s, as seen from spatial_frame_id.
# Without target_frame it is relative to the camera, so it includes the camera's own motion.
bool velocity_valid
geometry_msgs/Vector3 velocity
