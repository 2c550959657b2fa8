"""Jin et al.'s re-ranking: a score is multiplied by a weight per shared character and radical."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, Int32Array
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.text.characters import WordRadicals

TopKResult = tuple[Int32Array, Float32Array]
"""Neighbour ids and scores, shape (entries, k), best first and padded with -1 and 0."""

_MAX_SCORE = float(np.finfo(np.float32).max)


def count_shared_parts(
    words: list[str], left_ids: NDArray[Any], right_ids: NDArray[Any]
) -> NDArray[np.uint8]:
    """Count the characters and the radicals that each pair of words shares.

    `left_ids` and `right_ids` index `words` and are broadcast to one shape. The result has shape
    (2, *that shape): the character counts, then the radical counts.
    """
    left_ids, right_ids = np.broadcast_arrays(left_ids, right_ids)
    radicals_by_id = {
        word_id: WordRadicals.from_word(words[word_id])
        for word_id in np.union1d(left_ids, right_ids).tolist()
    }
    counts = (
        len(parts)
        for left, right in zip(left_ids.ravel().tolist(), right_ids.ravel().tolist(), strict=True)
        for parts in radicals_by_id[left].find_shared_parts(radicals_by_id[right])
    )
    return np.moveaxis(np.fromiter(counts, np.uint8).reshape(*left_ids.shape, 2), -1, 0)


def apply_overlap_weights(
    scores: NDArray[Any], shared_counts: NDArray[Any], settings: ThesaurusSettings
) -> Float32Array:
    """Return `scores` times the weights of `settings`, raised to the powers `shared_counts`.

    `shared_counts` is the result of `count_shared_parts`. Only char-radical weights radicals.
    """
    character_counts, radical_counts = shared_counts
    radical_weight = settings.radical_weight if settings.method == "char-radical" else 1.0
    factors = settings.char_weight**character_counts * radical_weight**radical_counts
    return np.asarray(np.minimum(scores * factors, _MAX_SCORE), np.float32)


def sort_by_score(neighbour_ids: Int32Array, scores: Float32Array) -> TopKResult:
    """Return `neighbour_ids` and `scores` with each row stably sorted by descending score."""
    order = np.argsort(-scores, axis=1, kind="stable")
    return np.take_along_axis(neighbour_ids, order, 1), np.take_along_axis(scores, order, 1)
