"""Load a model, observe a scene, answer questions."""
