"""Edit distances and error rates."""
