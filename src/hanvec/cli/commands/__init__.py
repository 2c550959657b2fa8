"""One module per command.

Typer derives each command's name, options and help text from its function's name, parameters and
docstring, so those are part of the public interface.
"""
