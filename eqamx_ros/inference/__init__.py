"""What every kind of model needs before it can run: a device, and its frozen encoders' files."""
