"""The points on a speaker that the simulator labels and the gesture reader finds."""

# The arm is the pointing one; "eye" lies between the eyes, "knuckle" at the index finger's base.
KEYPOINTS = ("eye", "shoulder", "elbow", "wrist", "knuckle", "fingertip")
EYE, SHOULDER, ELBOW, WRIST, KNUCKLE, FINGERTIP = range(len(KEYPOINTS))

# A reading is what one view shows of the speaker, as a flat vector. Its lengths are in picture units:
# the origin is the picture's centre, and the unit is the square root of its area.
POINTS = slice(0, 18)  # for each keypoint: x, y and the logit that it is there
HAND = slice(18, 23)  # a ray, the log of a close-up's side, and the logit that it aims at a thing
EYES = slice(23, 28)  # the same for the gaze
SETTING = slice(28, 35)  # logits of the camera's four sides and of a shelf, then its pitch and yaw
HALF_SIZE = slice(35, 37)  # of the picture
READING_DIM = 37
