"""The graph of each entry's probable synonyms and antonyms, which the second stage reads.

Synonyms share their synonyms, and a word's antonyms are also those of its synonyms. Two characters
that distinguish antonyms in some pairs of words (增 and 减) tend to do so in others.
"""

from functools import reduce

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.numeric.linalg import normalise_rows
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.characters import find_substitutions
from hanvec.synonyms.blend.classifier import sigmoid
from hanvec.synonyms.blend.pairs import PairTable, select_top_k
from hanvec.synonyms.blend.tables import NEIGHBOUR_LISTS, Table


def build_neighbour_graph(
    words: list[str], tables: NamedArrays, pair_keys: Int64Array, first_stage_logits: Float32Array
) -> NamedArrays:
    """Return the tables that the second-stage features add to `tables`.

    `words` are the canonical forms of the entries. `first_stage_logits`, shape (pairs, 2), are the
    synonym and antonym logits of the candidate pairs `pair_keys`.
    """
    probabilities = sigmoid(first_stage_logits)
    graph: NamedArrays = {}
    for lists, scores in zip(NEIGHBOUR_LISTS.values(), probabilities.T, strict=True):
        graph[lists.ids], graph[lists.probabilities] = select_top_k(
            len(words), pair_keys, scores, lists.k
        )

    # Summing one rank at a time avoids an array of shape (entries, k, dim).
    ranks = zip(graph[Table.SYNONYM_IDS].T, graph[Table.SYNONYM_PROBABILITIES].T, strict=True)
    weighted_vectors = (tables[Table.VECTORS][ids] * weights[:, None] for ids, weights in ranks)
    graph[Table.SYNONYM_CENTROIDS] = normalise_rows(reduce(np.add, weighted_vectors))

    substitution_keys = find_substitutions(words, pair_keys, tables[Table.EDGE_CHARACTER_IDS])
    is_substitution = substitution_keys >= 0
    values = np.column_stack([np.ones(len(pair_keys)), probabilities])
    substitutions = PairTable.from_sums(substitution_keys[is_substitution], values[is_substitution])
    graph[Table.SUBSTITUTION_KEYS] = substitutions.keys
    graph[Table.SUBSTITUTION_SUMS] = substitutions.values
    return graph
