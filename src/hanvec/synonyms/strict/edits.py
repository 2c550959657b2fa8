"""Edits: what remains of two terms without their common prefix and suffix.

脑梗塞 and 脑梗死 have the edit (塞, 死), and 哮喘 and 哮喘病 the edit (nothing, 病). How an edit
behaves in the other pairs of the same corpus adapts the score to the domain.
"""

from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int64Array
from hanvec.synonyms.strict.spelling import Spellings


class Edits(NamedTuple):
    """The edits of a batch of pairs. Each array has one column for each pair."""

    hashes: Int64Array
    """Shape (2, pairs): a 31-bit hash of each remainder, which may be the whole word."""
    entry_ids: Int64Array
    """Shape (2, pairs): the entry that is each remainder; -1 if none is, or if not `has_affix`."""
    has_affix: NDArray[np.bool_]
    """Whether each pair has a common prefix or suffix."""


def hash_remainders(remainders: list[str]) -> Int64Array:
    """Return a 31-bit hash of each of `remainders`."""
    return np.array([crc32(remainder.encode()) >> 1 for remainder in remainders], np.int64)


def find_edits(
    words: list[str],
    word_hashes: Int64Array,
    entry_id_by_word: dict[str, int],
    spellings: Spellings,
    left_ids: Int64Array,
    right_ids: Int64Array,
) -> Edits:
    """Return the edits of the pairs `left_ids` and `right_ids` of the canonical `words`.

    `word_hashes` is the result of `hash_remainders(words)`.
    """
    prefix_lengths, suffix_lengths = spellings.measure_affixes(left_ids, right_ids)
    has_affix = prefix_lengths + suffix_lengths > 0
    rows = np.flatnonzero(has_affix)
    affixes = list(
        zip(prefix_lengths[rows].tolist(), (-suffix_lengths[rows]).tolist(), strict=True)
    )
    hashes = word_hashes[np.array([left_ids, right_ids])]
    edits = Edits(hashes, np.full(hashes.shape, -1), has_affix)
    for side, ids in enumerate([left_ids, right_ids]):
        remainders = [
            words[entry_id][start : stop or None]
            for entry_id, (start, stop) in zip(ids[rows].tolist(), affixes, strict=True)
        ]
        edits.hashes[side, rows] = hash_remainders(remainders)
        edits.entry_ids[side, rows] = [entry_id_by_word.get(text, -1) for text in remainders]
    return edits
