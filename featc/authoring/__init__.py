"""Writes new `.feat` files: from an inventory, a word list, or another tool's files."""
