"""The simulator that makes the training data."""
