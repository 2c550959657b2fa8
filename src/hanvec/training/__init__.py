"""Training a model on an encoded corpus: sampling, engines, the schedule and checkpoints."""
