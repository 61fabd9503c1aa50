"""The frozen encoders, and the back ends that run them."""
