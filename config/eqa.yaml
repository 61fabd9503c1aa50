# The node's parameters, at their defaults. Copy this file and launch with params_file:=YOURS.
# A topic without a leading slash follows the namespace, and "" switches an input off.
/**:
  ros__parameters:
    # The ego camera's Image or CompressedImage.
    ego_topic: ego/image_raw
    # Depth aligned with ego.
    ego_depth_topic: ego/aligned_depth/image_raw
    # The ego camera's CameraInfo.
    ego_info_topic: ego/camera_info
    # Degrees clockwise that turn ego upright. One of 0, 90, 180, 270.
    ego_rotation: 0
    # Whether ego, once upright, is a mirror image.
    ego_mirrored: false
    # Whether ego is rectified; auto goes by its topic's name. One of auto, raw, rectified.
    ego_lens: auto

    # The exo camera's Image or CompressedImage.
    exo_topic: exo/image_raw
    # Depth aligned with exo.
    exo_depth_topic: exo/aligned_depth/image_raw
    # The exo camera's CameraInfo.
    exo_info_topic: exo/camera_info
    # Degrees clockwise that turn exo upright. One of 0, 90, 180, 270.
    exo_rotation: 0
    # Whether exo, once upright, is a mirror image.
    exo_mirrored: false
    # Whether exo is rectified; auto goes by its topic's name. One of auto, raw, rectified.
    exo_lens: auto

    # The top camera's Image or CompressedImage.
    top_topic: top/image_raw
    # Depth aligned with top.
    top_depth_topic: top/aligned_depth/image_raw
    # The top camera's CameraInfo.
    top_info_topic: top/camera_info
    # Degrees clockwise that turn top upright. One of 0, 90, 180, 270.
    top_rotation: 0
    # Whether top, once upright, is a mirror image.
    top_mirrored: false
    # Whether top is rectified; auto goes by its topic's name. One of auto, raw, rectified.
    top_lens: auto

    # Questions as String, LiveSpeech, Transcription or AudioTranscript.
    speech_topic: speech_text
    # The reliability of the camera subscriptions; auto matches the publishers. One of auto, reliable, best_effort.
    reliability: auto

    # The model's folder or bundle; empty for the shipped one.
    model: ""
    # A folder with the frozen encoders; empty for the Hugging Face cache.
    encoders: ""
    # auto, cpu, cuda or cuda:N.
    device: auto
    # The hub name or folder of a model for open questions; empty for none.
    vlm: ""
    # The folder of taught objects; empty for eqamx_ros/memory under ROS_HOME.
    memory: ""
    # Configure and activate without waiting for a lifecycle manager.
    autostart: true

    # From here on, `ros2 param set` works while the node runs.

    # A file of object names; empty for the shipped one.
    vocabulary: ""
    # The frame of the referent's pose and cloud; empty for the camera's.
    target_frame: ""
    # A referent less likely than this is ambiguous; negative for the model's own.
    min_confidence: -1.0
    # What matches the cameras' frames. One of stamp, arrival.
    sync_by: stamp
    # Seconds by which stamps of one instant may differ.
    slop: 0.1
    # Seconds of silence after which a camera is left out.
    max_age: 2.0
    # Seconds before a question to search for its gesture; 0 for none.
    gesture_window: 3.0
    # Seconds of frames to keep.
    history: 10.0
    # Perceive each change as it settles, not when asked.
    perceive_ahead: true
    # Speech is ignored unless it has these words; empty for none.
    wake_phrase: ""
    # Unanswered questions beyond this number are rejected.
    max_waiting: 16
