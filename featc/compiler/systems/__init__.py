"""Compiles `system` declarations: `builder` resolves each phoneme's features, and `vectors` turns them into arrays."""
