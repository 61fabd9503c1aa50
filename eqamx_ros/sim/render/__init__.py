"""Turn a world into meshes, and photograph them."""
