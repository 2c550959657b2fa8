"""Row-wise norms, sums and cosines."""

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, iter_slices

_MIN_NORM = np.finfo(np.float32).tiny


def compute_norms(vectors: Float32Array) -> Float32Array:
    """Return the L2 norms along the last axis of `vectors`, clamped above 0 to be safe divisors."""
    squared_norms: Float32Array = np.einsum("...i,...i", vectors, vectors)
    return np.maximum(np.sqrt(squared_norms), _MIN_NORM)


def normalise_rows(vectors: Float32Array) -> Float32Array:
    """Return a copy of `vectors` with unit L2 norm along the last axis. Zero rows stay zero."""
    return vectors / compute_norms(vectors)[..., None]


def centre_rows(vectors: Float32Array) -> Float32Array:
    """Normalise the rows of `vectors`, subtract their mean, and normalise them again."""
    vectors = normalise_rows(vectors)
    vectors -= vectors.mean(0)
    return normalise_rows(vectors)


def add_unit_rows(
    vectors: Float32Array, addends: NDArray[np.floating], weights: Float32Array | float
) -> None:
    """Normalise each row of `vectors`, add its weighted addend, and normalise again, in place."""
    row_weights = np.broadcast_to(np.float32(weights), len(vectors))
    for span in iter_slices(len(vectors)):
        weighted_addends = row_weights[span, None] * addends[span]
        vectors[span] = normalise_rows(normalise_rows(vectors[span]) + weighted_addends)


def compute_row_cosines(first: Float32Array, second: Float32Array) -> Float32Array:
    """Return the cosine of each row of `first` with the corresponding row of `second`.

    The result for a pair of rows is bit-identical for any number of rows in the call.
    """
    norm_products = np.sqrt(np.vecdot(first, first)) * np.sqrt(np.vecdot(second, second))
    cosines: Float32Array = np.vecdot(first, second) / np.maximum(norm_products, _MIN_NORM)
    return cosines.clip(-1, 1)
