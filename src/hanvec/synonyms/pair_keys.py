"""Unordered pairs of ids, each packed into one 64-bit key."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int64Array

_ID_BITS = 32
_ID_MASK = (1 << _ID_BITS) - 1


def pack_pair_keys(left_ids: NDArray[Any], right_ids: NDArray[Any]) -> Int64Array:
    """Return the key of each pair of `left_ids` and `right_ids`, the same in either order."""
    lower_ids = np.minimum(left_ids, right_ids).astype(np.int64)
    pair_keys: Int64Array = lower_ids << _ID_BITS | np.maximum(left_ids, right_ids)
    return pair_keys


def unpack_pair_keys(pair_keys: Int64Array) -> tuple[Int64Array, Int64Array]:
    """Return the lower and the higher id of each of `pair_keys`."""
    return pair_keys >> _ID_BITS, pair_keys & _ID_MASK
