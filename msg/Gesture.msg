# A pointing or gazing ray as one camera sees it.

string KIND_POINT="point"
string KIND_GAZE="gaze"

# The header of the image that shows the gesture.
std_msgs/Header header

string view  # ego, exo or top
string kind
float32[2] origin     # x and y in the image's own pixels
float32[2] direction  # unit length
float32 score
