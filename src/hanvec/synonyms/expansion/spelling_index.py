"""An inverted index from characters and character bigrams to the terms that contain them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

_CODE_POINT_BITS = 21
_SEPARATOR = "\n"


class SpellingIndex:
    """The index of `keys`, which contain no newline. A key's id is its index in `keys`."""

    def __init__(self, keys: Sequence[str]) -> None:
        text = _SEPARATOR.join([*keys, ""])
        code_points = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.int64)
        is_separator = code_points == ord(_SEPARATOR)
        positions = np.flatnonzero(~is_separator)
        unigrams = code_points[positions] << _CODE_POINT_BITS
        codes = np.concatenate([unigrams, unigrams | code_points[positions + 1]])
        order = np.argsort(codes, stable=True)
        # A memoryview is bisected and sliced several times faster than an array.
        self._codes = memoryview(codes[order])
        self._key_ids = memoryview(np.tile(np.cumsum(is_separator)[positions], 2)[order])

    def find_ids(self, ngram: str, limit: int) -> list[int]:
        """Return the lowest `limit` ids of the keys that contain `ngram`, of one or two characters.

        An id is repeated for each occurrence.
        """
        code = ord(ngram[0]) << _CODE_POINT_BITS | (ord(ngram[1]) if len(ngram) > 1 else 0)
        start = bisect_left(self._codes, code)
        stop = bisect_right(self._codes, code, start, min(start + limit, len(self._codes)))
        return self._key_ids[start:stop].tolist()
