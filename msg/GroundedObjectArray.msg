# The objects of one answer, the referent first. Each carries the header of its own image.

# The same as the answer's.
std_msgs/Header header
string request_id

GroundedObject[] objects
