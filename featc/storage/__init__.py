"""Built files and models on disk, by explicit schemas."""
