"""Image decoding, synchronization and frame history. No rclpy, so bag replay shares them."""
