"""The read-out, which computes the final vectors from trained weights, counts and a prior."""
