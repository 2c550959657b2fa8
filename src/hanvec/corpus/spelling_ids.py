"""Assigning ids to the tokens of a delimited text, without a Python string for each token."""

from collections import defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import IndexArray, Int32Array
from hanvec.text.segmenter import TOKEN_DELIMITER

TEXT_ENCODING = "utf-16-le"

_CACHE_BITS = 19
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_KEY_UNITS = 4
# By token length in code units. A longer token gets the key 0, which is never a cache hit.
_KEY_MASKS = np.array([(1 << 16 * length) - 1 for length in range(_KEY_UNITS + 1)] + [0], np.uint64)


def _decode_tokens(units: NDArray[np.uint16], starts: IndexArray, lengths: IndexArray) -> list[str]:
    """Return the tokens at `starts` in `units`, each of which is followed by a delimiter."""
    strides = lengths + 1
    indices = np.repeat(starts - (strides.cumsum() - strides), strides)
    indices += np.arange(len(indices))
    return units.take(indices).tobytes().decode(TEXT_ENCODING).split(TOKEN_DELIMITER)[:-1]


class SpellingEncoder:
    """Assigns consecutive ids to spellings, in order of first occurrence.

    A token of up to four UTF-16 code units is its own 64-bit key, so a direct-mapped cache of those
    keys resolves most tokens with array operations. The other tokens are looked up one by one.

    Attributes:
        id_by_spelling: Looking up a new spelling assigns it the next id.
    """

    def __init__(self) -> None:
        self.id_by_spelling: defaultdict[str, int] = defaultdict(count().__next__)
        # Each row has a key and its id, so that a lookup reads one cache line.
        self._cache = np.zeros((1 << _CACHE_BITS, 2), np.uint64)

    def encode_tokens(self, tokens: list[str]) -> Int32Array:
        """Return the id of each of `tokens`."""
        return np.fromiter(map(self.id_by_spelling.__getitem__, tokens), np.int32, len(tokens))

    def encode_delimited_text(self, text: bytes) -> Int32Array:
        """Return the id of each non-empty token of `text`, which is in TEXT_ENCODING."""
        # The padding terminates the last token, and keeps its key inside the buffer.
        units = np.frombuffer(text + bytes(2 * _KEY_UNITS), "<u2")
        is_in_token = np.append(False, units != ord(TOKEN_DELIMITER))
        edges = np.flatnonzero(is_in_token[1:] != is_in_token[:-1])
        starts = edges[::2]
        lengths = edges[1::2] - starts

        overlapping_keys = np.ndarray(len(units) - _KEY_UNITS + 1, "<u8", units, strides=(2,))
        keys = overlapping_keys[starts] & _KEY_MASKS.take(lengths, mode="clip")
        slots = (keys * _HASH_MULTIPLIER >> (64 - _CACHE_BITS)).view(np.int64)
        cached_rows = self._cache.take(slots, 0)
        ids: Int32Array = cached_rows[:, 1].astype(np.int32)
        misses = np.flatnonzero((cached_rows[:, 0] != keys) | (keys == 0))
        ids[misses] = self.encode_tokens(_decode_tokens(units, starts[misses], lengths[misses]))

        # Of the keys that collide in a slot, only one is stored.
        self._cache[slots[misses], 0] = keys[misses]
        stored = misses[self._cache[slots[misses], 0] == keys[misses]]
        self._cache[slots[stored], 1] = ids[stored]
        return ids
