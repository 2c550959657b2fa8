"""The feature groups that the synonym method adds to the blend's.

A similarity is also given as a rank and a margin among each entry's candidates, because those
depend much less than its value on the corpus and on the training settings. Stored classifiers
depend on the value of each existing name, which therefore must not change.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.synonyms.blend.features import FeatureExtractor, Pairs, get_table_columns
from hanvec.synonyms.blend.pairs import PairTable, compute_dot_products
from hanvec.synonyms.blend.tables import (
    NEIGHBOUR_LISTS,
    PATTERNS,
    NamedColumns,
    Table,
    split_columns,
    stack_columns,
)
from hanvec.synonyms.strict.edits import Edits, find_edits, hash_remainders
from hanvec.synonyms.strict.numerals import encode_numbers
from hanvec.synonyms.strict.spelling import Spellings
from hanvec.synonyms.strict.tables import (
    ALIAS_STATEMENTS,
    COOCCURRENCE_COLUMNS,
    EDIT_COLUMNS,
    MEASURES,
    STATEMENTS,
    TERM_COLUMNS,
    StrictTable,
)

_EMBEDDING_TABLE_BY_MEASURE: dict[str, str] = {
    "vectors": Table.VECTORS,
    "inputs": Table.INPUTS,
    "outputs": Table.OUTPUTS,
    "context_svd": Table.CONTEXT_SVD,
    "topics": StrictTable.TOPICS,
    "prior": StrictTable.PRIORS,
}
# A pair's own value is among the stored top values, and may differ from it by rounding.
_RANK_TOLERANCE = 1e-5
_MISSING_COSINE = -1


class Vocabulary:
    """Indexes of the canonical `words`, which extractors with different tables share."""

    def __init__(self, words: list[str]) -> None:
        self.spellings = Spellings.from_words(words)
        self.word_hashes = hash_remainders(words)
        self.number_ids = encode_numbers(words)
        self.entry_id_by_word = {word: entry_id for entry_id, word in enumerate(words)}


@dataclass(frozen=True, repr=False, eq=False)
class StrictFeatureExtractor(FeatureExtractor):
    """A FeatureExtractor whose `tables` also have those of StrictTable."""

    vocabulary: Vocabulary

    def compute_group(self, group: str, pairs: Pairs) -> NamedColumns:
        """Return all columns of the feature group named `group`."""
        if group in _FEATURE_GROUPS:
            return _FEATURE_GROUPS[group](self, pairs)
        return super().compute_group(group, pairs)

    def get_cooccurrences(self, pairs: Pairs) -> NamedColumns:
        """Return COOCCURRENCE_COLUMNS, which are 0 for a pair that was not a candidate."""
        return split_columns(self._candidate_table.get_rows(*pairs), COOCCURRENCE_COLUMNS)

    def compute_measures(self, pairs: Pairs) -> Float32Array:
        """Return MEASURES, shape (pairs, measures)."""
        columns = {
            measure: compute_dot_products(self.tables[table], self.tables[table], *pairs)
            for measure, table in _EMBEDDING_TABLE_BY_MEASURE.items()
        }
        counts = self.get_cooccurrences(pairs)
        left_counts, right_counts = self.tables[Table.COUNTS][np.array(pairs)]
        adjacent_counts = counts["left_first"] + counts["right_first"]
        columns["lin"] = np.exp(self.compute_group("lin", pairs)["log_similarity"])
        columns["adjacency"] = adjacent_counts / (left_counts + right_counts)
        columns["passages"] = counts["passages"] / np.sqrt(left_counts * 1.0 * right_counts)
        return stack_columns(columns, MEASURES)

    def find_edits(self, pairs: Pairs) -> Edits:
        """Return the edits of `pairs`."""
        vocabulary = self.vocabulary
        return find_edits(
            self.words,
            vocabulary.word_hashes,
            vocabulary.entry_id_by_word,
            vocabulary.spellings,
            *pairs,
        )

    @cached_property
    def _candidate_table(self) -> PairTable:
        keys = self.tables[StrictTable.CANDIDATE_KEYS]
        return PairTable(keys, self.tables[StrictTable.CANDIDATE_COUNTS])


def _compare_with_best(name: str, values: Any, left_top: Any, right_top: Any) -> NamedColumns:
    """Return the rank of `values` in each entry's descending top values, and their margin.

    The margin is the difference from the best value of another candidate.
    """
    columns: NamedColumns = {}
    for side, top_values in [("left", left_top), ("right", right_top)]:
        ranks = np.count_nonzero(top_values > values[:, None] + _RANK_TOLERANCE, axis=1)
        columns[f"{name}_{side}_rank"] = np.log1p(ranks)
        columns[f"{name}_{side}_margin"] = values - np.where(ranks, *top_values[:, :2].T)
    columns[f"{name}_rank_sum"] = columns[f"{name}_left_rank"] + columns[f"{name}_right_rank"]
    columns[f"{name}_contrast"] = values - (left_top[:, -1] + right_top[:, -1]) / 2
    return columns


def _compute_rank_features(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return each of MEASURES, and its standing among the candidates of both entries."""
    left_top, right_top = extractor.tables[StrictTable.TOP_MEASURES][np.array(pairs)]
    measures = split_columns(extractor.compute_measures(pairs), MEASURES)
    columns = {name: measures[name] for name in ("topics", "adjacency", "passages", "prior")}
    for index, (name, values) in enumerate(measures.items()):
        columns |= _compare_with_best(name, values, left_top[:, index], right_top[:, index])
    return columns


def _compute_cooccurrence_features(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the counts of the statements, and how much of each entry's use is with the other."""
    counts = extractor.get_cooccurrences(pairs)
    left_counts, right_counts = extractor.tables[Table.COUNTS][np.array(pairs)]
    adjacent_counts = counts["left_first"] + counts["right_first"]
    passage_counts = counts["passages"]
    patterns = PairTable(
        extractor.tables[Table.PATTERN_KEYS], extractor.tables[Table.PATTERN_COUNTS]
    )
    pattern_counts = split_columns(patterns.get_rows(*pairs), PATTERNS)
    stated_counts = sum(counts[name] for name in ALIAS_STATEMENTS)
    han_fractions = extractor.tables[StrictTable.TERM_FEATURES][
        :, TERM_COLUMNS.index("han_fraction")
    ]
    is_translation = (han_fractions[pairs.left] == 0) != (han_fractions[pairs.right] == 0)
    coordination_counts = pattern_counts["enumeration"] + pattern_counts["and"]
    return {
        **{
            f"log_{name}": np.log1p(counts[name]) for name in ("passages", *STATEMENTS, "delimited")
        },
        "delimited_fraction": counts["delimited"] / (stated_counts + 0.5),
        "stated_translation": is_translation * np.log1p(stated_counts + counts["delimited"]),
        "log_count_ratio": np.log(left_counts / right_counts),
        "left_adjacent_fraction": adjacent_counts / left_counts,
        "right_adjacent_fraction": adjacent_counts / right_counts,
        "left_passage_fraction": passage_counts / left_counts,
        "right_passage_fraction": passage_counts / right_counts,
        "log_minority_order": np.log1p(np.minimum(counts["left_first"], counts["right_first"])),
        "left_first_fraction": (counts["left_first"] + 0.5) / (adjacent_counts + 1),
        "adjacent_per_passage": adjacent_counts / (passage_counts + 1),
        "slash_per_passage": counts["slash"] / (passage_counts + 1),
        "alias_per_passage": (counts["alias"] + counts["gloss"]) / (passage_counts + 1),
        "bracket_per_passage": counts["bracket"] / (passage_counts + 1),
        "coordination_per_passage": coordination_counts / (passage_counts + 1),
        "parallel_per_passage": pattern_counts["parallel"] / (passage_counts + 1),
    }


def _compare_words(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    embeddings = extractor.tables[Table.CHARACTER_EMBEDDINGS]
    return extractor.vocabulary.spellings.compare_words(*pairs, embeddings)


def _compare_sounds(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    return extractor.vocabulary.spellings.compare_sounds(*pairs)


def _compare_terms(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the lower and the higher value of each of TERM_COLUMNS."""
    rows = extractor.tables[StrictTable.TERM_FEATURES][np.array(pairs)]
    lower_columns = split_columns(rows.min(0), TERM_COLUMNS, "min_")
    return lower_columns | split_columns(rows.max(0), TERM_COLUMNS, "max_")


def _compute_prior_features(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return whether the vectors have a prior, and how far it moves a pair from its contexts.

    All columns are 0 without a prior.
    """
    has_prior = np.full(len(pairs.left), extractor.tables[StrictTable.PRIORS].size > 0)
    cosines = {
        name: compute_dot_products(extractor.tables[table], extractor.tables[table], *pairs)
        for name, table in [("vectors", Table.VECTORS), ("inputs", Table.INPUTS)]
    }
    return {
        "has_prior": has_prior,
        "cosine": has_prior * cosines["vectors"],
        "gain": has_prior * (cosines["vectors"] - cosines["inputs"]),
    }


def _compute_edit_features(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the means of EDIT_COLUMNS for each pair's edit, and compare its two remainders."""
    tables, edits = extractor.tables, extractor.find_edits(pairs)
    edit_table = PairTable(tables[StrictTable.EDIT_KEYS], tables[StrictTable.EDIT_SUMS])
    sums = edit_table.get_rows(*edits.hashes) * edits.has_affix[:, None]
    columns = split_columns(sums[:, 1:] / (sums[:, :1] + 1), EDIT_COLUMNS[1:], "mean_")
    columns["log_count"] = np.log1p(sums[:, 0])

    lower_ids, higher_ids = np.sort(edits.entry_ids, axis=0)
    has_both = lower_ids >= 0
    remainders = Pairs(lower_ids.clip(0), higher_ids.clip(0))
    for name in ("inputs", "context_svd"):
        embeddings = tables[_EMBEDDING_TABLE_BY_MEASURE[name]]
        cosines = compute_dot_products(embeddings, embeddings, *remainders)
        columns[f"remainder_{name}"] = np.where(has_both, cosines, _MISSING_COSINE)
        # If one term extends the other, this tells whether the extension repeats its meaning.
        cosines = compute_dot_products(embeddings, embeddings, remainders.right, pairs.left)
        columns[f"extension_{name}"] = np.where(higher_ids >= 0, cosines, _MISSING_COSINE)
    for relation, probabilities in _look_up_probabilities(extractor, remainders).items():
        columns[f"remainder_{relation}"] = np.where(has_both, probabilities, -1)
    patterns = extractor.compute_group("patterns", remainders)
    for pattern in ("enumeration", "and", "or", "parallel"):
        columns[f"remainder_{pattern}"] = np.where(has_both, patterns[f"log_rate_{pattern}"], -1)
    return columns


def _look_up_probabilities(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return each relation's first-stage probability, or 0 if neither entry's list has the pair."""
    columns: NamedColumns = {}
    for relation, lists in NEIGHBOUR_LISTS.items():
        is_partner = extractor.tables[lists.ids][np.array(pairs)] == np.array(pairs)[::-1, :, None]
        probabilities = extractor.tables[lists.probabilities][np.array(pairs)]
        columns[relation] = (probabilities * is_partner).max(axis=(0, 2))
    return columns


def _compute_list_ranks(extractor: StrictFeatureExtractor, pairs: Pairs) -> NamedColumns:
    """Return the standing of a pair's first-stage probabilities in the lists of both entries."""
    columns: NamedColumns = {}
    for relation, values in _look_up_probabilities(extractor, pairs).items():
        top_values = extractor.tables[NEIGHBOUR_LISTS[relation].probabilities][np.array(pairs)]
        columns |= _compare_with_best(relation, values, *top_values)
    return columns


_get_term_columns = partial(get_table_columns, StrictTable.TERM_FEATURES, TERM_COLUMNS)

_FEATURE_GROUPS: dict[str, Callable[[StrictFeatureExtractor, Pairs], NamedColumns]] = {
    "ranks": _compute_rank_features,
    "cooccurrence": _compute_cooccurrence_features,
    "characters": _compare_words,
    "sounds": _compare_sounds,
    "left_term": partial(_get_term_columns, "left"),
    "right_term": partial(_get_term_columns, "right"),
    "both_terms": _compare_terms,
    "prior": _compute_prior_features,
    # The remaining groups read the first stage's output.
    "edits": _compute_edit_features,
    "list_ranks": _compute_list_ranks,
}
