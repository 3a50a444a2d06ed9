"""Presents results as text, HTML, plots and files for other programs."""
