"""Entry point for `python -m featc`."""

from featc.cli import main

main()
