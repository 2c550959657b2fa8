"""Candidate miners, which propose the pairs of entries for a ranker to score."""
