"""Name resolution: what the words, matrices and classes of a pattern denote, among letters or among phonemes."""
