"""The public entry points, which combine the packages below."""
