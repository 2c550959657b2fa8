"""Array files, their checksums, and the encoding of strings as byte arrays."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import iter_row_chunks

# Manifests store sampled checksums, so both values are part of the file format.
_SAMPLE_COUNT = 256
_SAMPLE_BYTES = 1 << 12


def write_array(path: Path, array: NDArray[Any]) -> None:
    """Write `array` to `path` as a C-ordered .npy file, in bounded memory, and fsync the file."""
    header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for chunk in iter_row_chunks(array):
            file.write(np.ascontiguousarray(chunk).data)
        file.flush()
        os.fsync(file.fileno())


def compute_checksum(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of the file at `path`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_sampled_checksum(path: Path) -> str:
    """Return the SHA-256 digest of the size of `path` and of 1 MB of evenly spaced samples of it.

    It detects a truncated or replaced file without reading the whole file.
    """
    file_size = path.stat().st_size
    digest = hashlib.sha256(str(file_size).encode())
    with path.open("rb", buffering=0) as file:
        for offset in range(0, file_size, max(_SAMPLE_BYTES, file_size // _SAMPLE_COUNT)):
            file.seek(offset)
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    """Return `strings`, which must contain no newline, as UTF-8 with a newline after each."""
    return np.frombuffer("\n".join([*strings, ""]).encode(), np.uint8)


def unpack_strings(array: NDArray[np.uint8]) -> list[str]:
    """Return the strings that `pack_strings` encoded as `array`."""
    return array.tobytes().decode().split("\n")[:-1]
