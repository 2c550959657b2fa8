"""Versioned directories of memory-mapped arrays, replaced atomically."""
