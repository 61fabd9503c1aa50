"""The points on a speaker that the simulator labels and the gesture reader finds."""

# The arm is the pointing one; "eye" lies between the eyes, "knuckle" at the index finger's base.
KEYPOINTS = ("eye", "shoulder", "elbow", "wrist", "knuckle", "fingertip")
EYE, SHOULDER, ELBOW, WRIST, KNUCKLE, FINGERTIP = range(len(KEYPOINTS))
