"""Draw a scene as plain numbers: its things, its people and its cameras. Nothing here renders."""
