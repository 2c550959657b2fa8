"""Corpus statistics of the entries' characters, mainly the edge (first and last) characters."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.corpus.corpus import Corpus
from hanvec.numeric.linalg import compute_norms, normalise_rows
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.pairs import PairTable
from hanvec.synonyms.blend.tables import EDGE_COLUMNS, EDGES, NamedColumns, Table, stack_columns
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.text.normalisation import canonicalise_words

# A character is bound if it is a whole word in less than this fraction of its occurrences.
_MIN_FREE_FRACTION = 0.05


def _iter_token_counts(corpus: Corpus) -> Iterator[tuple[str, int]]:
    canonical_tokens = canonicalise_words(corpus.tokens, corpus.rules.normalisation)
    return zip(canonical_tokens, corpus.counts.tolist(), strict=True)


def find_bound_morphemes(words: list[str], entries: Entries) -> list[tuple[int, int]]:
    """Return the entry ids (word, character) of each word and each bound character in it.

    `words` are the canonical forms of `entries`. 医 in 医生 is bound, but 买 in 购买 is not.
    """
    character_counts = Counter[str]()
    for token, count in _iter_token_counts(entries.corpus):
        for char in token:
            character_counts[char] += count
    bound_entry_ids = {
        word: entry_id
        for entry_id, (word, count) in enumerate(zip(words, entries.counts.tolist(), strict=True))
        if count < _MIN_FREE_FRACTION * character_counts[word]
    }
    return [
        (entry_id, bound_entry_ids[char])
        for entry_id, word in enumerate(words)
        for char in word
        if char in bound_entry_ids
    ]


def find_substitutions(words: list[str], pair_keys: Int64Array, edge_ids: Int64Array) -> Int64Array:
    """Return, for each of `pair_keys`, the key of the two edge characters by which it differs.

    The result is -1 unless the two `words` differ only in their first or only in their last
    character. `edge_ids` is the table EDGE_CHARACTER_IDS.
    """
    left_ids, right_ids = unpack_pair_keys(pair_keys)
    substitution_keys = np.full(len(pair_keys), -1)
    for edge, remainder in enumerate([slice(1, None), slice(-1)]):
        _, remainder_ids = np.unique([word[remainder] for word in words], return_inverse=True)
        is_match = remainder_ids[left_ids] == remainder_ids[right_ids]
        substitution_keys[is_match] = pack_pair_keys(
            edge_ids[left_ids[is_match], edge], edge_ids[right_ids[is_match], edge]
        )
    return substitution_keys


def _iter_in_word_pairs(
    corpus: Corpus, id_by_character: dict[str, int]
) -> Iterator[tuple[int, int, int, int]]:
    """Yield two character ids, a compound count and an idiom count.

    A two-character token (买卖) yields its corpus count as a compound. A four-character token
    (大同小异) yields 1 as an idiom for each pair at equal offsets in its halves (大小, 同异).
    """
    for token, count in _iter_token_counts(corpus):
        if len(token) not in (2, 4):
            continue
        compound_count, idiom_count = (count, 0) if len(token) == 2 else (0, 1)
        midpoint = len(token) // 2
        for left, right in zip(token[:midpoint], token[midpoint:], strict=True):
            if left in id_by_character and right in id_by_character:
                yield id_by_character[left], id_by_character[right], compound_count, idiom_count


def _count_character_pairs(
    corpus: Corpus,
    id_by_character: dict[str, int],
    substitution_keys: Int64Array,
    pattern_counts: NDArray[np.uint32],
) -> PairTable:
    """Return CHARACTER_PAIR_COLUMNS for each pair of characters.

    For the candidate pairs of words that differ only by the two characters, the columns are their
    number and the sums of log1p of their `pattern_counts`. The compound and idiom counts follow.
    """
    is_substitution = substitution_keys >= 0
    substitution_values = np.column_stack(
        [np.ones(np.count_nonzero(is_substitution)), np.log1p(pattern_counts[is_substitution])]
    )
    in_word_pairs = np.array(list(_iter_in_word_pairs(corpus, id_by_character)), np.int64)
    in_word_pairs = in_word_pairs.reshape(-1, 4)
    in_word_keys = pack_pair_keys(in_word_pairs[:, 0], in_word_pairs[:, 1])
    in_word_values = in_word_pairs[:, 2:]
    block_diagonal_values = np.concatenate(
        [
            np.pad(substitution_values, [(0, 0), (0, in_word_values.shape[1])]),
            np.pad(in_word_values, [(0, 0), (substitution_values.shape[1], 0)]),
        ]
    )
    keys = np.concatenate([substitution_keys[is_substitution], in_word_keys])
    return PairTable.from_sums(keys, block_diagonal_values)


def _compute_edge_features(
    embeddings: Float32Array,
    embedding_sums: Float32Array,
    word_counts: Float32Array,
    edge_ids: Int64Array,
) -> Float32Array:
    """Return EDGE_COLUMNS, given each character's `word_counts` and its words' `embedding_sums`.

    Agreement is the summed cosine of an entry with the character's other words, divided by the
    character's word count. Cohesion is the mean pairwise cosine of the character's words. Both are
    low in a transliteration (巴士) and for a character without meaning (阿).
    """
    ordered_pair_counts = np.maximum(word_counts * (word_counts - 1), 1)
    mean_pairwise_cosines = (compute_norms(embedding_sums) ** 2 - word_counts) / ordered_pair_counts
    columns: NamedColumns = {}
    for edge, character_ids in zip(EDGES, edge_ids.T, strict=True):
        cosine_sums = np.einsum("ij,ij->i", embedding_sums[character_ids] - embeddings, embeddings)
        columns[f"agreement_{edge}"] = cosine_sums / word_counts[character_ids]
        columns[f"cohesion_{edge}"] = mean_pairwise_cosines[character_ids]
        columns[f"log_word_count_{edge}"] = np.log1p(word_counts[character_ids] - 1)
    return stack_columns(columns, EDGE_COLUMNS)


def build_character_tables(
    words: list[str],
    embeddings: Float32Array,
    corpus: Corpus,
    pair_keys: Int64Array,
    pattern_counts: NDArray[np.uint32],
) -> NamedArrays:
    """Return the tables about characters.

    Args:
        words: The canonical form of each entry.
        embeddings: A unit vector for each entry.
        corpus: The corpus whose vocabulary supplies compounds and idioms.
        pair_keys: The candidate pairs of entries.
        pattern_counts: The result of `count_patterns` for `pair_keys`.
    """
    id_by_character = {char: index for index, char in enumerate(sorted(set("".join(words))))}
    edge_ids = np.array([(id_by_character[word[0]], id_by_character[word[-1]]) for word in words])
    cells = [
        (entry_id, id_by_character[char])
        for entry_id, word in enumerate(words)
        for char in set(word)
    ]
    incidence_matrix = csr_array((np.ones(len(cells), np.float32), tuple(np.array(cells).T)))
    embedding_sums = incidence_matrix.T @ embeddings
    word_counts = incidence_matrix.sum(0)
    edge_features = _compute_edge_features(embeddings, embedding_sums, word_counts, edge_ids)
    character_embeddings = normalise_rows(embedding_sums)
    character_pairs = _count_character_pairs(
        corpus, id_by_character, find_substitutions(words, pair_keys, edge_ids), pattern_counts
    )
    return {
        Table.EDGE_CHARACTER_IDS: edge_ids,
        Table.EDGE_FEATURES: edge_features,
        Table.CHARACTER_EMBEDDINGS: character_embeddings,
        Table.CHARACTER_CENTROIDS: normalise_rows(incidence_matrix @ character_embeddings),
        Table.CHARACTER_PAIR_KEYS: character_pairs.keys,
        Table.CHARACTER_PAIR_COUNTS: character_pairs.values,
    }
