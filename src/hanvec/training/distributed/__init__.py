"""Data-parallel training on a Ray cluster."""
