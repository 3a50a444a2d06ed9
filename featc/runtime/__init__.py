"""The compiled tables of rules and syllables, and the backends that run them."""
