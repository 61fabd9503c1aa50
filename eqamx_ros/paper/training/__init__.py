"""Training of the paper's models."""
