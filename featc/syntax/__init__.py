"""Text to a tree with source spans."""
