"""Types and geometry that every layer shares. No torch, no ROS."""
