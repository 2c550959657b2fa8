"""Trained vectors and their queries."""
