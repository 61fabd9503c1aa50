"""Teach a finished model from a user's question file."""
