"""The grammar of `.feat` files."""
