"""A network that rewrites a word by edits, and sees and writes segments only through their vectors."""
