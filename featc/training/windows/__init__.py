"""Tasks that pronounce the middle letter of a window, from text that the rules have labelled."""
