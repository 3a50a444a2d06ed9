"""Tasks that predict one column of a table from another."""
