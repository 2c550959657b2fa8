"""Verdicts on pairs and terms: their files, their store, and the queue of what to review."""
