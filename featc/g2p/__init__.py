"""Pronunciation learned from a word list."""
