"""Executors that run jobs on local threads, local processes or a Ray cluster."""
