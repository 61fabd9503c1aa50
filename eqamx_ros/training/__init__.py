"""Train and export models."""
