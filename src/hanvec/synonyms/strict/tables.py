"""The stored tables that the synonym method adds to the blend's: their names, columns and shapes.

The names and the column orders are part of the thesaurus format.
"""

from enum import StrEnum

from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.tables import ARRAY_PREFIX
from hanvec.synonyms.validation import check_shape


class StrictTable(StrEnum):
    """The stored name of each table. A table has one row per entry unless stated otherwise."""

    TERM_FEATURES = "term_features"
    """TERM_COLUMNS."""
    TOPICS = "topics"
    """The centroid of the other words in the passages that contain the entry."""
    PRIORS = "priors"
    """The pretrained prior's unit vector. Without a prior, the table has no columns."""
    CANDIDATE_KEYS = "candidate_keys"
    CANDIDATE_COUNTS = "candidate_counts"
    """COOCCURRENCE_COLUMNS, for each pair of entries in CANDIDATE_KEYS."""
    TOP_MEASURES = "top_measures"
    """Shape (entries, MEASURES, TOP_MEASURE_COUNT): the highest values among the candidates."""

    # These tables are derived from the first stage's output.
    EDIT_KEYS = "edit_keys"
    EDIT_SUMS = "edit_sums"
    """For each edit in EDIT_KEYS, the sums of EDIT_COLUMNS over the candidates that it explains."""

    # These tables are derived from the second stage's output.
    PARTNER_IDS = "partner_ids"
    PARTNER_PROBABILITIES = "partner_probabilities"
    """Shape (entries, PARTNER_COUNT): the most probable synonyms."""
    SCORED_EDIT_KEYS = "scored_edit_keys"
    SCORED_EDIT_SUMS = "scored_edit_sums"
    """For each edit in SCORED_EDIT_KEYS, the first three moments of its pairs' probabilities."""


ALIAS_STATEMENTS = ("alias", "gloss", "bracket")
"""The patterns that may state another name of a term, the most explicit first."""
STATEMENTS = (*ALIAS_STATEMENTS, "slash", "example", "definition")
"""The patterns in which a text relates two terms. `statements.py` defines them."""
COOCCURRENCE_COLUMNS = (
    "is_candidate",
    "passages",
    "left_first",
    "right_first",
    *STATEMENTS,
    "delimited",
)
"""The last column counts the ALIAS_STATEMENTS whose first term cannot be a fragment."""
MEASURES = (
    "vectors",
    "inputs",
    "outputs",
    "context_svd",
    "lin",
    "topics",
    "adjacency",
    "passages",
    "prior",
)
TOP_MEASURE_COUNT = 8
PARTNER_COUNT = 8
EDIT_COLUMNS = ("count", "synonym", "antonym", "sibling", "inputs", "enumeration", "nearest")
WORD_CLASSES = ("place", "person", "name", "numeral", "noun", "verb", "adjective", "function")
TERM_COLUMNS = (
    "length",
    "han_fraction",
    "has_digit",
    "is_upper_case",
    "is_capitalised",
    "is_discovered",
    "part_count",
    "log_dictionary_count",
    "log_specificity",
    *(f"is_{word_class}" for word_class in WORD_CLASSES),
    *(f"neighbours_{word_class}" for word_class in WORD_CLASSES),
    "line_start_fraction",
    "top_previous_fraction",
    "top_next_fraction",
    "passages_per_occurrence",
    "passage_length",
    "topic_concentration",
)


def validate_strict_tables(tables: NamedArrays, entry_count: int) -> None:
    """Raise ValueError if a table has the wrong shape, or KeyError if one is missing."""

    def check_table(table: StrictTable, *shape: int | None) -> None:
        check_shape(ARRAY_PREFIX + table, tables[table], shape)

    check_table(StrictTable.TERM_FEATURES, entry_count, len(TERM_COLUMNS))
    check_table(StrictTable.PRIORS, entry_count, None)
    check_table(StrictTable.TOPICS, entry_count, None)
    check_table(StrictTable.TOP_MEASURES, entry_count, len(MEASURES), TOP_MEASURE_COUNT)
    check_table(StrictTable.PARTNER_IDS, entry_count, PARTNER_COUNT)
    check_table(StrictTable.PARTNER_PROBABILITIES, entry_count, PARTNER_COUNT)
    for key_table, value_table, column_count in [
        (StrictTable.CANDIDATE_KEYS, StrictTable.CANDIDATE_COUNTS, len(COOCCURRENCE_COLUMNS)),
        (StrictTable.EDIT_KEYS, StrictTable.EDIT_SUMS, len(EDIT_COLUMNS)),
        (StrictTable.SCORED_EDIT_KEYS, StrictTable.SCORED_EDIT_SUMS, 3),
    ]:
        check_table(key_table, None)
        check_table(value_table, len(tables[key_table]), column_count)
