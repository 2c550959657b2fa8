"""Samplers, which turn token ids into training batches."""
