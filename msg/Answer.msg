# The reply to one question.

string STATUS_ANSWERED="answered"
string STATUS_AMBIGUOUS="ambiguous"      # value is the best guess, and sentence asks which was meant
string STATUS_NOT_FOUND="not_found"      # the thing asked about is not there
string STATUS_UNSUPPORTED="unsupported"  # not a question that the model can answer
string STATUS_NO_IMAGES="no_images"      # no camera has a frame from the time of the question
string STATUS_REJECTED="rejected"        # malformed or past a limit; sentence says why
string STATUS_ERROR="error"              # inference failed; sentence says why

string TASK_EP="EP"    # existence prediction
string TASK_OG="OG"    # object grounding
string TASK_POG="POG"  # object grounding with a stated perspective
string TASK_OC="OC"    # object counting
string TASK_OAQ="OAQ"  # object attribute query
string TASK_OAC="OAC"  # object attribute comparison
string TASK_PG="PG"    # perspective grounding
string TASK_RG="RG"    # relation grounding
string TASK_CMD="CMD"  # a command, whose verb is the value
string TASK_OPEN="OPEN"  # an open question, answered by the vlm

string PERSPECTIVE_SPEAKER="speaker"
string PERSPECTIVE_OBSERVER="observer"
string PERSPECTIVE_NEUTRAL="neutral"

# The header of the image that the answer is about: exo's, or else ego's or top's.
# With no image, the stamp is the time of the question.
std_msgs/Header header

string question
string request_id  # the caller's, or one that the node made up
string conversation_id

string status
string value     # "mug", "red", "3", "yes"; empty unless answered or ambiguous
string sentence  # what the robot can say
string task      # empty when the question is none of the eight tasks
string perspective
float32 confidence  # the probability that value is right

GroundedObject[] objects  # the referent first, once for each view that sees it
Gesture[] gestures

# Seconds from the question's arrival to this answer, waiting included.
float32 latency
