"""Engines, which apply batches to the weights. The reference engine is the test oracle."""
