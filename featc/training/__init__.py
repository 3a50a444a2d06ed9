"""Tasks that compare encodings: the sweep, and a package for each kind of task."""
