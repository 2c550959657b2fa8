"""The definition of each feature of a pair of entries. No feature encodes a word's identity.

A feature group is a function that returns named columns for a batch of pairs. A schema selects and
orders the columns by name, so groups and columns may be added or reordered here freely. Stored
classifiers depend on the value of each existing name, which therefore must not change.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array, iter_slices
from hanvec.numeric.sparse import SparseRows
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.pairs import PairTable, compute_dot_products, compute_overlaps
from hanvec.synonyms.blend.schema import StageSchema
from hanvec.synonyms.blend.tables import (
    CHARACTER_PAIR_COLUMNS,
    EDGE_COLUMNS,
    EDGES,
    ENTRY_COLUMNS,
    FUNCTION_WORD_COLUMNS,
    NEIGHBOUR_LISTS,
    PATTERNS,
    NamedColumns,
    Table,
    split_columns,
)
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.pair_keys import unpack_pair_keys
from hanvec.synonyms.rerank import count_shared_parts

# These keep logarithms and quotients finite.
LIN_EPSILON = 1e-4
_PROBABILITY_EPSILON = 1e-3
_MAX_SHARED_PART_COUNT = 3
_ROWS_PER_TILE = 2048
_EMBEDDING_TABLES = {
    "vectors": Table.VECTORS,
    "inputs": Table.INPUTS,
    "outputs": Table.OUTPUTS,
    "context_svd": Table.CONTEXT_SVD,
    "neighbour_centroid": Table.NEIGHBOUR_CENTROIDS,
    "character_centroid": Table.CHARACTER_CENTROIDS,
    "function_words": Table.FUNCTION_WORDS,
    "leading_svd": Table.LEADING_SVD,
}


class Pairs(NamedTuple):
    """A batch of pairs of entry ids."""

    left: Int64Array
    right: Int64Array


@dataclass(frozen=True, repr=False, eq=False)
class FeatureExtractor:
    """The data of a thesaurus from which the features of any pair of entries are computed."""

    tables: NamedArrays
    """Keyed by Table. Second-stage features also need the result of `build_neighbour_graph`."""
    words: list[str]
    """The canonical form of each entry."""
    contexts: ContextMatrix

    def merge_tables(self, tables: NamedArrays) -> Self:
        """Return an extractor that also has `tables`."""
        return replace(self, tables=self.tables | tables)

    def compute_group(self, group: str, pairs: Pairs) -> NamedColumns:
        """Return all columns of the feature group named `group`."""
        return _FEATURE_GROUPS[group](self, pairs)

    def compute_features(self, stage: StageSchema, pair_keys: Int64Array) -> Float32Array:
        """Return a matrix with a row for each of `pair_keys`, and the columns of `stage`."""
        pairs = Pairs(*unpack_pair_keys(pair_keys))
        selected_columns = []
        for group, names in stage.groups.items():
            columns = self.compute_group(group, pairs)
            selected_columns += [columns[name] for name in names]
        features = np.empty((len(pair_keys), len(selected_columns)), np.float32)
        # Writing a column touches every row, so the rows are filled in cache-sized tiles.
        for rows in iter_slices(len(features), _ROWS_PER_TILE):
            for output, column in zip(features[rows].T, selected_columns, strict=True):
                output[:] = column[rows]
        return features

    @cached_property
    def adjacency_matrices(self) -> dict[str, SparseRows]:
        """Each relation's top-k lists as sparse rows, with padding in one extra column."""
        matrices = {}
        for relation, lists in NEIGHBOUR_LISTS.items():
            neighbour_ids = self.tables[lists.ids].ravel()
            matrices[relation] = SparseRows(
                np.arange(0, len(neighbour_ids) + 1, lists.k, dtype=np.uint64),
                np.minimum(neighbour_ids.view(np.uint32), len(self.words)),
                self.tables[lists.probabilities].ravel(),
            )
        return matrices


def _iter_edge_pairs(
    extractor: FeatureExtractor, pairs: Pairs
) -> Iterator[tuple[str, Int64Array, Int64Array]]:
    """Yield a name such as "first_last", the left words' character ids and the right words'."""
    edge_ids = extractor.tables[Table.EDGE_CHARACTER_IDS]
    right_edges = list(zip(EDGES, edge_ids[pairs.right].T, strict=True))
    for left_edge, left_ids in zip(EDGES, edge_ids[pairs.left].T, strict=True):
        for right_edge, right_ids in right_edges:
            yield f"{left_edge}_{right_edge}", left_ids, right_ids


def _look_up_edge_pairs(
    extractor: FeatureExtractor, pairs: Pairs, key_table: Table, value_table: Table
) -> dict[str, Float32Array]:
    """Return the rows of a character-pair table by edge pair; zeros for equal characters."""
    table = PairTable(extractor.tables[key_table], extractor.tables[value_table])
    return {
        name: table.get_rows(left_ids, right_ids) * (left_ids != right_ids)[:, None]
        for name, left_ids, right_ids in _iter_edge_pairs(extractor, pairs)
    }


def _compute_lin_features(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return Lin's similarity, and the fraction of each entry's PMI that is in shared contexts."""
    rows = extractor.contexts.rows
    shared_pmi = compute_overlaps(rows, rows, extractor.contexts.context_count, *pairs)[:, :2]
    total_pmi = extractor.tables[Table.PMI_TOTALS][np.column_stack(pairs)] + LIN_EPSILON
    log_fractions = np.log(shared_pmi / total_pmi + LIN_EPSILON)
    return {
        "log_similarity": np.log(shared_pmi.sum(1) / total_pmi.sum(1) + LIN_EPSILON),
        "log_left_shared_fraction": log_fractions[:, 0],
        "log_right_shared_fraction": log_fractions[:, 1],
    }


def _compute_embedding_dots(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the dot product of the two entries in each embedding space."""
    return {
        name: compute_dot_products(extractor.tables[table], extractor.tables[table], *pairs)
        for name, table in _EMBEDDING_TABLES.items()
    }


def _compute_cross_dots(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the dot products of one embedding of an entry with another of the other entry."""
    tables = extractor.tables
    columns: NamedColumns = {}
    for direction, ids in [("left_right", pairs), ("right_left", (pairs.right, pairs.left))]:
        columns[f"{direction}_input_output"] = compute_dot_products(
            tables[Table.INPUTS], tables[Table.OUTPUTS], *ids
        )
        columns[f"{direction}_svd_centroid"] = compute_dot_products(
            tables[Table.CONTEXT_SVD], tables[Table.NEIGHBOUR_CENTROIDS], *ids
        )
    return columns


def _compute_pattern_features(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return each pattern's count, and its rate per 1,000 occurrences of the right entry."""
    tables = extractor.tables
    counts = PairTable(tables[Table.PATTERN_KEYS], tables[Table.PATTERN_COUNTS]).get_rows(*pairs)
    rates = 1000 * counts / tables[Table.COUNTS][pairs.right, None]
    count_columns = split_columns(np.log1p(counts), PATTERNS, "log_count_")
    return count_columns | split_columns(np.log1p(rates), PATTERNS, "log_rate_")


def _compute_spelling_features(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the clipped counts of shared parts, and whether one word contains the other."""
    words = extractor.words
    shared_counts = np.minimum(count_shared_parts(words, *pairs), _MAX_SHARED_PART_COUNT)
    is_substring = [
        words[left_id] in words[right_id] or words[right_id] in words[left_id]
        for left_id, right_id in zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)
    ]
    return {
        "shared_characters": shared_counts[0],
        "shared_radicals": shared_counts[1],
        "is_substring": np.array(is_substring),
    }


def _compare_edge_characters(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the equality and the cosine of each left edge character with each right one."""
    embeddings = extractor.tables[Table.CHARACTER_EMBEDDINGS]
    columns: NamedColumns = {}
    for name, left_ids, right_ids in _iter_edge_pairs(extractor, pairs):
        columns[f"{name}_equal"] = left_ids == right_ids
        columns[f"{name}_cosine"] = compute_dot_products(
            embeddings, embeddings, left_ids, right_ids
        )
    return columns


def _compute_character_pair_features(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return log1p of the higher count of the two aligned, and of the two crossed, edge pairs."""
    counts = _look_up_edge_pairs(
        extractor, pairs, Table.CHARACTER_PAIR_KEYS, Table.CHARACTER_PAIR_COUNTS
    )
    aligned = np.log1p(np.maximum(counts["first_first"], counts["last_last"]))
    crossed = np.log1p(np.maximum(counts["first_last"], counts["last_first"]))
    aligned_columns = split_columns(aligned, CHARACTER_PAIR_COLUMNS, "aligned_")
    return aligned_columns | split_columns(crossed, CHARACTER_PAIR_COLUMNS, "crossed_")


def get_table_columns(
    table: str, names: tuple[str, ...], side: str, extractor: FeatureExtractor, pairs: Pairs
) -> NamedColumns:
    """Return the rows of `table` for the "left" or "right" entries, as the columns `names`."""
    return split_columns(extractor.tables[table][getattr(pairs, side)], names)


def _compute_list_overlaps(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the overlap of each top-k list of the left entry with each of the right entry."""
    matrices = extractor.adjacency_matrices
    columns: NamedColumns = {}
    for left_relation, left_rows in matrices.items():
        for right_relation, right_rows in matrices.items():
            overlaps = compute_overlaps(left_rows, right_rows, len(extractor.words) + 1, *pairs)
            columns |= split_columns(
                np.log(overlaps + _PROBABILITY_EPSILON),
                ("log_left_sum", "log_right_sum", "log_dot"),
                f"{left_relation}_{right_relation}_",
            )
    return columns


def _summarise_lists(side: str, extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the first, fifth and total probability in each list of the "left" or "right" entry."""
    columns: NamedColumns = {}
    for relation, lists in NEIGHBOUR_LISTS.items():
        probabilities = extractor.tables[lists.probabilities][getattr(pairs, side)]
        summary = np.column_stack([probabilities[:, 0], probabilities[:, 4], probabilities.sum(1)])
        columns |= split_columns(
            np.log(summary + _PROBABILITY_EPSILON),
            ("log_rank_1", "log_rank_5", "log_sum"),
            f"{relation}_",
        )
    return columns


def _compute_synonym_centroid_dots(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the dot products of each entry's synonym centroid with the other's, and its vector."""
    centroids = extractor.tables[Table.SYNONYM_CENTROIDS]
    vectors = extractor.tables[Table.VECTORS]
    return {
        "centroid_centroid": compute_dot_products(centroids, centroids, *pairs),
        "centroid_vector": compute_dot_products(centroids, vectors, *pairs),
        "vector_centroid": compute_dot_products(vectors, centroids, *pairs),
    }


def _compute_substitution_features(extractor: FeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Describe the candidate pairs that differ only by each pair of edge characters.

    The columns are their count, and the square root of each relation's smoothed mean probability.
    """
    sums_by_edge_pair = _look_up_edge_pairs(
        extractor, pairs, Table.SUBSTITUTION_KEYS, Table.SUBSTITUTION_SUMS
    )
    columns: NamedColumns = {}
    for name, sums in sums_by_edge_pair.items():
        pair_counts, probability_sums = sums[:, 0], sums[:, 1:]
        columns[f"{name}_log_count"] = np.log1p(pair_counts)
        mean_probabilities = probability_sums / (pair_counts[:, None] + 1)
        columns |= split_columns(np.sqrt(mean_probabilities), tuple(NEIGHBOUR_LISTS), f"{name}_")
    return columns


_get_entry_columns = partial(get_table_columns, Table.ENTRY_FEATURES, ENTRY_COLUMNS)
_get_function_word_columns = partial(get_table_columns, Table.FUNCTION_WORDS, FUNCTION_WORD_COLUMNS)
_get_edge_columns = partial(get_table_columns, Table.EDGE_FEATURES, EDGE_COLUMNS)

_FEATURE_GROUPS: dict[str, Callable[[FeatureExtractor, Pairs], NamedColumns]] = {
    "lin": _compute_lin_features,
    "embedding_dot": _compute_embedding_dots,
    "cross_dot": _compute_cross_dots,
    "patterns": _compute_pattern_features,
    "spelling": _compute_spelling_features,
    "edge_characters": _compare_edge_characters,
    "character_pairs": _compute_character_pair_features,
    "left_entry": partial(_get_entry_columns, "left"),
    "right_entry": partial(_get_entry_columns, "right"),
    "left_function_words": partial(_get_function_word_columns, "left"),
    "right_function_words": partial(_get_function_word_columns, "right"),
    "left_edges": partial(_get_edge_columns, "left"),
    "right_edges": partial(_get_edge_columns, "right"),
    # The remaining groups read the neighbour graph, so only a second stage can use them.
    "list_overlap": _compute_list_overlaps,
    "left_lists": partial(_summarise_lists, "left"),
    "right_lists": partial(_summarise_lists, "right"),
    "synonym_centroid_dot": _compute_synonym_centroid_dots,
    "substitutions": _compute_substitution_features,
}
