"""Merging the spellings of one word under the most frequent of them."""

import numpy as np

from hanvec.core.arrays import Int64Array
from hanvec.text.normalisation import Normalisation, canonicalise_words


def find_canonical_ids(
    id_by_spelling: dict[str, int],
    ids_by_descending_count: Int64Array,
    normalisation: Normalisation,
) -> Int64Array:
    """Return, for each spelling's id, the id of the most frequent spelling of the same word.

    Args:
        id_by_spelling: The normalised spellings, with the ids 0, 1, 2, ... in insertion order.
        ids_by_descending_count: Every id, most frequent first. This order also breaks ties.
        normalisation: The rules that decide which spellings are one word.
    """
    keys = canonicalise_words(list(id_by_spelling), normalisation)
    # A spelling can share its key only if it differs from that key, or is the key of a spelling
    # that does. The Python loop below visits only those spellings.
    may_share_key = np.fromiter(map(str.__ne__, keys, id_by_spelling), bool, len(keys))
    variant_keys = [keys[spelling_id] for spelling_id in np.flatnonzero(may_share_key).tolist()]
    may_share_key[[id_by_spelling[key] for key in variant_keys if key in id_by_spelling]] = True
    candidate_ids = ids_by_descending_count[may_share_key[ids_by_descending_count]]

    first_id_by_key: dict[str, int] = {}
    canonical_ids = np.arange(len(keys))
    canonical_ids[candidate_ids] = [
        first_id_by_key.setdefault(keys[spelling_id], spelling_id)
        for spelling_id in candidate_ids.tolist()
    ]
    return canonical_ids
