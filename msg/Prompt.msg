# A request to add or remove objects, as a message, so that it can be recorded and replayed.
# The node obeys these on ~/apply_prompt. It publishes one on ~/prompts, with ids, names and image
# filled in, for every change that it makes, however that was asked for.

uint8 ADD=0
uint8 REMOVE=1
uint8 RESERVE=2

# It takes effect once a frame with this stamp or a later one has been tracked; 0 is at once.
# frame_id is unused.
std_msgs/Header header

# ADD, REMOVE, or RESERVE, which lists one object as LOST until it is added.
uint8 action

# For ADD: the mask and, optionally, the picture that it marks, as in the AddObjects service.
sensor_msgs/Image mask
sensor_msgs/Image image

# For ADD and RESERVE: optional, one per object; an id in use corrects that object.
# For REMOVE: the objects to stop tracking.
string[] names
uint8[] ids
