"""Checks on the stored arrays of a thesaurus. Each raises ValueError and names the array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import is_in_bounds


def check_shape(name: str, array: NDArray[Any], expected: tuple[int | None, ...]) -> None:
    """Check that `array` has the shape `expected`, in which None matches any size."""
    is_match = array.ndim == len(expected) and all(
        expected_size in (None, size)
        for size, expected_size in zip(array.shape, expected, strict=True)
    )
    if not is_match:
        expected_text = str(expected).replace("None", "any")
        raise ValueError(f"array '{name}' has shape {array.shape}; expected {expected_text}")


def check_indices(name: str, array: NDArray[Any], dtype: type, start: int, stop: int) -> None:
    """Check that `array` has `dtype` and that every value is in `range(start, stop)`."""
    if array.dtype != dtype:
        raise ValueError(f"array '{name}' has dtype {array.dtype}; expected {np.dtype(dtype)}")
    if not is_in_bounds(array, dtype, start, stop):
        raise ValueError(
            f"array '{name}' has values from {array.min()} to {array.max()}; "
            f"expected {start} to {stop - 1}"
        )
