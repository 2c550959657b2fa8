"""Errors, types, validation and paths, which every other package uses."""
