"""The synonym method: the probability that two terms are interchangeable in a search."""
