"""Read and write ROS bags without ROS."""
