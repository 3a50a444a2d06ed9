"""Learns the numbers on a system's axes and the weights of its features."""
