"""Passages: the lines of a corpus, with the long ones split."""

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array
from hanvec.corpus.corpus import LINE_END_ID


def assign_passage_ids(token_ids: Int32Array, max_length: int) -> Int64Array:
    """Return the passage of each of `token_ids`, numbered from 0.

    A passage starts at the first token, at each line end, and after `max_length` tokens.
    """
    positions = np.arange(len(token_ids))
    line_offsets = positions - np.maximum.accumulate(positions * (token_ids == LINE_END_ID))
    is_start = line_offsets % max_length == 0
    return np.cumsum(is_start, dtype=np.int64) - 1
