"""Building a corpus's final vocabulary: merging spellings and sorting tokens by count."""

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.corpus.tokenisation import LINE_END
from hanvec.text.normalisation import Normalisation
from hanvec.text.spellings import find_canonical_ids

WHITESPACE_ID = -2
"""The id of whitespace tokens other than LINE_END. They are removed from the corpus."""


def _argsort_strings(strings: list[str]) -> Int64Array:
    """Return the indices that sort `strings` by code point."""
    # Python's sort is fast on nearly sorted input, so NumPy first sorts by the first three code
    # points, packed into one integer at 21 bits each.
    prefixes = np.array(strings, "U3").view(np.uint32).reshape(-1, 3)
    prefix_order = np.argsort(prefixes @ np.array([1 << 42, 1 << 21, 1]))
    return np.array(sorted(prefix_order.tolist(), key=strings.__getitem__))


def sort_vocabulary(
    id_by_spelling: dict[str, int], spelling_counts: Int64Array, normalisation: Normalisation
) -> tuple[list[str], Int64Array, Int32Array]:
    """Merge the spellings of each token, and sort the tokens by descending count.

    Ties are broken by code point, so the result does not depend on the order of the spellings.

    Args:
        id_by_spelling: The spellings, including LINE_END, with ids in insertion order from 0.
        spelling_counts: The frequency of each spelling.
        normalisation: The rules that decide which spellings are one word.

    Returns:
        The tokens, their counts, and the token id of each spelling. That id is LINE_END_ID for
        LINE_END, and WHITESPACE_ID for other whitespace.
    """
    spellings = list(id_by_spelling)
    lexical_order = _argsort_strings(spellings)
    ids_by_descending_count = lexical_order[
        np.argsort(-spelling_counts[lexical_order], kind="stable")
    ]
    canonical_ids = find_canonical_ids(id_by_spelling, ids_by_descending_count, normalisation)

    merged_counts = np.bincount(canonical_ids, spelling_counts, len(spellings)).astype(np.int64)
    merged_counts[[not spelling.strip() for spelling in spellings]] = 0
    token_order = lexical_order[np.argsort(-merged_counts[lexical_order], kind="stable")]
    token_order = token_order[: np.count_nonzero(merged_counts)]

    token_ids = np.full(len(spellings), WHITESPACE_ID, np.int32)
    token_ids[token_order] = np.arange(len(token_order))
    token_ids[spellings.index(LINE_END)] = LINE_END_ID
    tokens = [spellings[spelling_id] for spelling_id in token_order.tolist()]
    return tokens, merged_counts[token_order], token_ids[canonical_ids]
