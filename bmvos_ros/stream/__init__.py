"""One camera's messages -> what a robot needs to know. Needs no ROS: topics and bags share it."""
