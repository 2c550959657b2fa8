"""Extracting the text from each layout of corpus file."""
