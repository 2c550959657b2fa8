"""Unsupervised discovery of domain terms, and merging them into single tokens."""
