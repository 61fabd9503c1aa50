"""Pose, shape and dress the people of a scene."""
