"""Load a model, observe a scene, and answer questions about it."""
