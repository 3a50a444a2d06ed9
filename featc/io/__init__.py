"""Reads users' tables, lexicons and text, and writes output files safely."""
