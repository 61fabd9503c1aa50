"""Ask about a world, and know the true answers."""
