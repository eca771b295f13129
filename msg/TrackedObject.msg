# One object in one frame. Positions are pixels of the camera's image: x to the right, y down,
# and (0, 0) at the centre of the top-left pixel.

uint8 LOST=0
uint8 TRACKING=1

# 1 to 255; also the object's value in ~/labels.
uint8 id

# The name it was given, else object_<id>. Its topics are ~/<name>/mask and ~/<name>/centroid.
string name

# LOST when its mask is empty. Check this before using any position.
uint8 state

# Mean certainty of the mask's pixels, 0.5 to 1; 0 while lost. Not a calibrated probability.
float32 confidence

# Mean position of the mask's pixels. x and y are NaN while lost; z is always 0.
geometry_msgs/Point centroid

# The smallest box that holds the mask; all zero while lost.
sensor_msgs/RegionOfInterest box

# Number of pixels in the mask.
uint32 area
