"""What happens to text before the spelling: normalization and lexicon lookup."""
