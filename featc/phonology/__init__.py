"""What a language is made of: symbols, letters, feature systems, templates and tasks."""
