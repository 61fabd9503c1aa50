# One object as one camera sees it.

string ROLE_REFERENT="referent"    # the object that the answer is about
string ROLE_ANCHOR="anchor"        # what the question relates it to: "left of the bowl"
string ROLE_CANDIDATE="candidate"  # one of several that an ambiguous question may mean
string ROLE_COUNTED="counted"
string ROLE_DESTINATION="destination"  # where a command wants the referent put

# The header of the image that shows the object.
std_msgs/Header header

# The same in every view, and from answer to answer while the object stays in sight.
int32 id
string role
string view   # ego, exo or top
string label
string color  # empty for a person, and when the camera is grey
float32 score

# The box in the image's own pixels, origin at the top left.
float32 x0
float32 y0
float32 x1
float32 y1

# Centre and extent in metres, in the camera's optical frame (x right, y down, z forward).
# They need aligned depth and CameraInfo, and are zero while has_position is false.
bool has_position
geometry_msgs/Point position
geometry_msgs/Vector3 size
