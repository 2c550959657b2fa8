"""The sparse matrix of entries by contexts, and exact nearest-neighbour search in it."""
