"""Small perceptrons, and training many of them with Rprop."""
