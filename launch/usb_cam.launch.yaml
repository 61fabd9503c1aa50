# One webcam as the robot's eye. Start the driver with: ros2 run usb_cam usb_cam_node_exe
launch:
  - group:
      - arg: {name: exo_topic, default: /image_raw}
      - include:
          file: $(dirname)/eqa.launch.py
