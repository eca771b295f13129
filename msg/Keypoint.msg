# One named point of an object, in one frame.

# As it was given.
string name

# Whether it was found on the object's mask. Check this before using pixel or position.
bool visible

# How likely the point is to be in view and within a tenth of the object's size of where it is
# said to be; 0.5 or more when visible. It fades while the point cannot be followed.
float32 confidence

# Pixels, as a TrackedObject's centroid. x and y are NaN unless visible; z is always 0.
geometry_msgs/Point pixel

# Metres, in the array's spatial_frame_id. Needs camera_info, and depth of this moment at the point.
# All zero, and meaningless, unless valid.
bool position_valid
geometry_msgs/Point position
