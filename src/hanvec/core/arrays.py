"""Array type aliases, and iteration over memory-mapped arrays in bounded memory."""

import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Float32Array = NDArray[np.float32]
Float64Array = NDArray[np.float64]
Int32Array = NDArray[np.int32]
Int64Array = NDArray[np.int64]
IndexArray = NDArray[np.intp]

_CHUNK_BYTES = 1 << 22


def release_mapped_pages(array: NDArray[Any]) -> None:
    """Drop the resident pages of the memory map behind `array`, if it has one.

    This keeps the resident set size of a process independent of the size of its corpus.
    """
    buffer: object = array
    while isinstance(buffer, np.ndarray):
        buffer = buffer.base
    if isinstance(buffer, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        buffer.madvise(mmap.MADV_DONTNEED)


def iter_slices(row_count: int, slice_length: int = 1 << 11) -> Iterator[slice]:
    """Yield consecutive slices of at most `slice_length` rows that cover `row_count` rows.

    Processing a matrix by slices keeps the temporary arrays small.
    """
    for start in range(0, row_count, slice_length):
        yield slice(start, min(start + slice_length, row_count))


def iter_row_chunks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Yield views of about 4 MB of consecutive rows of `array`.

    If `array` is memory-mapped, only one chunk is resident at a time.
    """
    row_bytes = max(1, array[:1].nbytes)
    for row_slice in iter_slices(len(array), max(1, _CHUNK_BYTES // row_bytes)):
        yield array[row_slice]
        release_mapped_pages(array)


def is_in_bounds(array: NDArray[Any], dtype: type, start: int, stop: int) -> bool:
    """Return whether `array` has `dtype` and all its values are in the range [`start`, `stop`).

    Stored indices need this check because kernels do not check bounds.
    """
    return array.dtype == dtype and all(
        start <= chunk.min() and chunk.max() < stop for chunk in iter_row_chunks(array)
    )
