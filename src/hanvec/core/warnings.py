"""Warnings that are attributed to the program that called hanvec."""

import os
import warnings
from pathlib import Path

_PACKAGE_PATH_PREFIX = f"{Path(__file__).parents[1]}{os.sep}"


def warn_caller(message: str) -> None:
    """Issue a UserWarning with `message` at the innermost stack frame outside hanvec."""
    warnings.warn(message, skip_file_prefixes=(_PACKAGE_PATH_PREFIX,))
