"""The stored tables from which the blend computes features: their names, columns and shapes.

The names and the column orders are part of the thesaurus format. A new feature that needs stored
data gets a new table, because existing thesauri would lack a column added to one of these.
"""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.validation import check_indices, check_shape

ARRAY_PREFIX = "blend_"
"""Precedes the name of each table and weight array in a stored thesaurus."""


class Table(StrEnum):
    """The stored name of each table. A table has one row per entry unless stated otherwise."""

    VECTORS = "vectors"
    """The model's final word vectors. All embeddings have unit or zero rows."""
    INPUTS = "inputs"
    """The model's input weights."""
    OUTPUTS = "outputs"
    """The model's output weights."""
    CONTEXT_SVD = "factors"
    """A truncated SVD of the context matrix."""
    LEADING_SVD = "broad"
    """The components of CONTEXT_SVD with the largest singular values."""
    NEIGHBOUR_CENTROIDS = "surroundings"
    """The centroid in CONTEXT_SVD of the entry's nearest neighbours."""
    FUNCTION_WORDS = "slots"
    """FUNCTION_WORD_COLUMNS: the square roots of the frequencies of adjacent token classes."""
    PMI_TOTALS = "totals"
    """The sum of the entry's row of the context matrix."""
    COUNTS = "counts"
    ENTRY_FEATURES = "traits"
    """ENTRY_COLUMNS."""
    PATTERN_KEYS = "pattern_keys"
    PATTERN_COUNTS = "patterns"
    """PATTERNS, for each pair of entries in PATTERN_KEYS."""
    EDGE_CHARACTER_IDS = "ends"
    """The rows in CHARACTER_EMBEDDINGS of the entry's first and last characters."""
    EDGE_FEATURES = "end_traits"
    """EDGE_COLUMNS."""
    CHARACTER_EMBEDDINGS = "characters"
    """For each character, the centroid of the entries that contain it."""
    CHARACTER_CENTROIDS = "spellings"
    """The centroid in CHARACTER_EMBEDDINGS of the entry's characters."""
    CHARACTER_PAIR_KEYS = "company_keys"
    CHARACTER_PAIR_COUNTS = "company"
    """CHARACTER_PAIR_COLUMNS, for each pair of characters in CHARACTER_PAIR_KEYS."""

    # The remaining tables are derived from the first stage's output.
    SYNONYM_IDS = "alike_rows"
    SYNONYM_PROBABILITIES = "alike_scores"
    ANTONYM_IDS = "opposite_rows"
    ANTONYM_PROBABILITIES = "opposite_scores"
    SYNONYM_CENTROIDS = "circles"
    """The centroid in VECTORS of SYNONYM_IDS, weighted by SYNONYM_PROBABILITIES."""
    SUBSTITUTION_KEYS = "swap_keys"
    SUBSTITUTION_SUMS = "swaps"
    """For each pair of characters in SUBSTITUTION_KEYS: the number of candidate pairs that differ
    only by it, and the sums of their synonym and antonym probabilities."""


class NeighbourListTables(NamedTuple):
    """The tables of one relation's top-k lists, which are padded with -1 and 0."""

    ids: Table
    probabilities: Table
    k: int


NEIGHBOUR_LISTS = {
    "synonym": NeighbourListTables(Table.SYNONYM_IDS, Table.SYNONYM_PROBABILITIES, 30),
    "antonym": NeighbourListTables(Table.ANTONYM_IDS, Table.ANTONYM_PROBABILITIES, 10),
}
"""In the order of the classifiers' output columns."""

EDGES = ("first", "last")
PATTERNS = ("near", "adjacent", "parallel", "enumeration", "and", "or", "transition")
TOKEN_CLASSES = (
    "attributive",
    "aspect",
    "copula",
    "preposition",
    "negation",
    "degree",
    "adverbial",
    "measure",
    "conjunction",
    "enumeration",
    "coverb",
    "modal",
    "etcetera",
    "localiser",
    "punctuation",
    "other",
)
FUNCTION_WORD_COLUMNS = tuple(
    f"{side}_{token_class}" for side in ("previous", "next") for token_class in TOKEN_CLASSES
)
ENTRY_COLUMNS = (
    *(f"{miner}_density_top_{k}" for miner in ("lin", "vectors", "combined") for k in (1, 10, 60)),
    "log_count",
    "log_frequency",
    "log_pmi_per_occurrence",
    "input_output_cosine",
    "longer_than_1",
    "longer_than_2",
    "longer_than_3",
    "is_han",
    "has_negation",
)
EDGE_COLUMNS = tuple(
    f"{statistic}_{edge}"
    for statistic in ("agreement", "cohesion", "log_word_count")
    for edge in EDGES
)
CHARACTER_PAIR_COLUMNS = (
    "substitution",
    *(f"substitution_{pattern}" for pattern in PATTERNS),
    "compound",
    "idiom",
)

NamedColumns = dict[str, NDArray[Any]]
"""One-dimensional arrays of equal length, by column name."""


def stack_columns(columns: Mapping[str, NDArray[Any]], names: Sequence[str]) -> Float32Array:
    """Return the matrix of those `columns` that `names` lists, in that order."""
    return np.stack([columns[name] for name in names], axis=1, dtype=np.float32)


def split_columns(matrix: NDArray[Any], names: Sequence[str], prefix: str = "") -> NamedColumns:
    """Return a view of each column of `matrix`, by `prefix` and its item of `names`."""
    return {prefix + name: column for name, column in zip(names, matrix.T, strict=True)}


def validate_tables(tables: NamedArrays, entry_count: int) -> None:
    """Raise ValueError if a table has the wrong shape, or KeyError if one is missing.

    Kernels index by these sizes and ids without bounds checks.
    """

    def check_table(table: Table, *shape: int | None) -> None:
        check_shape(ARRAY_PREFIX + table, tables[table], shape)

    for table in (Table.VECTORS, Table.CONTEXT_SVD, Table.LEADING_SVD, Table.CHARACTER_CENTROIDS):
        check_table(table, entry_count, None)
    for table in (Table.INPUTS, Table.OUTPUTS, Table.SYNONYM_CENTROIDS):
        check_table(table, *tables[Table.VECTORS].shape)
    check_table(Table.NEIGHBOUR_CENTROIDS, *tables[Table.CONTEXT_SVD].shape)
    check_table(Table.PMI_TOTALS, entry_count)
    check_table(Table.COUNTS, entry_count)
    check_table(Table.FUNCTION_WORDS, entry_count, len(FUNCTION_WORD_COLUMNS))
    check_table(Table.ENTRY_FEATURES, entry_count, len(ENTRY_COLUMNS))
    check_table(Table.EDGE_FEATURES, entry_count, len(EDGE_COLUMNS))
    check_table(Table.EDGE_CHARACTER_IDS, entry_count, len(EDGES))
    check_table(Table.CHARACTER_EMBEDDINGS, None, None)
    for lists in NEIGHBOUR_LISTS.values():
        check_table(lists.ids, entry_count, lists.k)
        check_table(lists.probabilities, entry_count, lists.k)
    for key_table, value_table, column_count in [
        (Table.PATTERN_KEYS, Table.PATTERN_COUNTS, len(PATTERNS)),
        (Table.CHARACTER_PAIR_KEYS, Table.CHARACTER_PAIR_COUNTS, len(CHARACTER_PAIR_COLUMNS)),
        (Table.SUBSTITUTION_KEYS, Table.SUBSTITUTION_SUMS, 1 + len(NEIGHBOUR_LISTS)),
    ]:
        check_table(key_table, None)
        check_table(value_table, len(tables[key_table]), column_count)
    character_count = len(tables[Table.CHARACTER_EMBEDDINGS])
    edge_ids = tables[Table.EDGE_CHARACTER_IDS]
    check_indices(ARRAY_PREFIX + Table.EDGE_CHARACTER_IDS, edge_ids, np.int64, 0, character_count)
