"""Reading, tokenising and encoding corpora as memory-mapped token ids."""
