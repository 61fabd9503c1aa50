# One RealSense as the robot's eye, with 3D positions. Start the driver with:
#   ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true
launch:
  - group:
      - arg: {name: camera, default: /camera/camera}
      - arg: {name: exo_topic, default: $(var camera)/color/image_raw}
      - arg: {name: exo_depth_topic, default: $(var camera)/aligned_depth_to_color/image_raw}
      - arg: {name: exo_info_topic, default: $(var camera)/color/camera_info}
      - include:
          file: $(dirname)/eqa.launch.py
