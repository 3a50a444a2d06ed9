"""The shipped languages, one folder each."""
