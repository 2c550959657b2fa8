"""The HTTP service, and the static files of the explorer."""
