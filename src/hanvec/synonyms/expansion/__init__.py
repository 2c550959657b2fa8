"""Weighted query expansion: related terms, compounds and parts, with fitted weights."""
