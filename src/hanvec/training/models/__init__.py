"""Model architectures as plans, with their settings, vocabulary and read-out."""
