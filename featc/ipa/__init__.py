"""The International Phonetic Alphabet: segments, their tokenization and their features."""
