"""The evaluation of neighbour lists by Jin et al.

A target is an entry whose word is in CiLin. A neighbour is relevant if it shares a level-4 CiLin
class with the target.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self
from zlib import crc32

import numpy as np
import scipy
from numpy.typing import NDArray

from hanvec.core.arrays import Float64Array
from hanvec.evaluation.gold_files import SynonymClasses
from hanvec.evaluation.statistics import Score, compute_mean
from hanvec.text.normalisation import simplify_words
from hanvec.vectors.protocols import SimilaritySource

METRICS = ("P@1", "P@5", "P@10", "INVR")
"""Precision at 1, 5 and 10, and the sum of 1/rank over the relevant neighbours in the top 50."""

_PRECISION_CUTOFFS = (1, 5, 10)
_MAX_RANK = 50
# The first letter of a CiLin code is its top-level category.
_WORD_CLASS_BY_CATEGORY = {
    **dict.fromkeys("ABCD", "noun"),
    "E": "adjective",
    **dict.fromkeys("FGHIJ", "verb"),
    **dict.fromkeys("KL", "other"),
}


def is_held_out(word: str) -> bool:
    """Return whether `word` is in the test split, a quarter of all words, selected by hash.

    Neither the packaged weights nor weights that a user fits are ever fitted on these words.
    """
    return crc32(word.encode()) % 4 == 1


@dataclass(frozen=True)
class RankingScores:
    """The mean ranking metrics over a group of targets. The fields are JSON keys."""

    name: str
    targets: int
    """The number of targets in the group."""
    scores: dict[str, Score | None]
    """The mean of each of `METRICS`; None for fewer than 2 targets."""


@dataclass(frozen=True)
class PairedTest:
    """A paired t-test of one metric between two sources. The fields are JSON keys."""

    metric: str
    targets: int
    """The number of targets that both sources have."""
    difference: Score | None
    """The mean of the first source's metric minus the second's."""
    t: float | None
    """The t statistic; None if the differences have no variance."""
    p: float | None
    """The two-sided p-value; None if `t` is None."""


@dataclass(frozen=True)
class SynonymResult:
    """The scores of a source's neighbour lists on synonym classes. The fields are JSON keys."""

    name: str
    total: int
    """The number of entries that reach `min_count`, including those that are not in CiLin."""
    overall: RankingScores
    held_out: RankingScores
    """Over the targets for which `is_held_out` is true."""
    listed_only: RankingScores
    """As `held_out`, but neighbours that are not in CiLin are skipped, not counted as errors."""
    by_class: list[RankingScores]
    by_frequency: list[RankingScores]
    """One group for each power of 10 of the corpus frequency."""
    against: list[PairedTest]
    """One test for each of `METRICS`; empty without a second source."""
    task: Literal["synonyms"] = "synonyms"


class NeighbourLists(NamedTuple):
    """A source's neighbour lists in simplified script. Each field has one item per entry."""

    words: list[str]
    """Most frequent first."""
    counts: NDArray[Any]
    classes: list[str]
    """Empty if the source has no word classes."""
    neighbours: list[list[str]]

    @classmethod
    def from_source(cls, source: SimilaritySource, min_count: int) -> Self:
        """Return the top 50 neighbours of the entries of `source` that reach `min_count`.

        A model's neighbours are also restricted to the words that reach `min_count`, so that its
        lists are comparable with those of a thesaurus.
        """
        table = source.build_neighbour_table(min_count, _MAX_RANK)
        spellings = list(set(table.words).union(*table.neighbours))
        simplified = dict(zip(spellings, simplify_words(spellings), strict=True))
        return cls(
            [simplified[word] for word in table.words],
            table.counts,
            table.classes,
            [[simplified[word] for word in neighbours] for neighbours in table.neighbours],
        )


def compute_relevance(
    words: list[str],
    neighbour_lists: list[list[str]],
    gold: SynonymClasses,
    *,
    skip_unknown: bool = False,
) -> NDArray[np.bool_]:
    """Return whether each neighbour shares a class of `gold` with its word.

    Args:
        words: The words, in simplified script.
        neighbour_lists: The neighbours of each of `words`, in rank order.
        gold: The synonym classes.
        skip_unknown: Whether to remove the neighbours that are not in `gold` before ranking.

    Returns:
        One row per word and one column per rank, padded with False to at least 50 columns.
    """
    rank_count = max([_MAX_RANK, *map(len, neighbour_lists)])
    is_relevant = np.zeros((len(words), rank_count), bool)
    for row, (word, neighbours) in enumerate(zip(words, neighbour_lists, strict=True)):
        target_codes = set(gold.codes.get(word, ()))
        if not target_codes:
            continue
        if skip_unknown:
            neighbours = [neighbour for neighbour in neighbours if neighbour in gold.codes]
        is_relevant[row, : len(neighbours)] = [
            not target_codes.isdisjoint(gold.codes.get(neighbour, ())) for neighbour in neighbours
        ]
    return is_relevant


def compute_ranking_metrics(is_relevant: NDArray[np.bool_]) -> Float64Array:
    """Return a column for each of `METRICS`, and a row for each row of `is_relevant`."""
    is_relevant = is_relevant[:, :_MAX_RANK]
    precisions = [is_relevant[:, :cutoff].sum(1) / cutoff for cutoff in _PRECISION_CUTOFFS]
    inverse_rank_sums = is_relevant @ (1 / np.arange(1, is_relevant.shape[1] + 1))
    return np.column_stack([*precisions, inverse_rank_sums])


def _compute_entry_metrics(
    lists: NeighbourLists, gold: SynonymClasses, *, skip_unknown: bool = False
) -> Float64Array:
    is_relevant = compute_relevance(lists.words, lists.neighbours, gold, skip_unknown=skip_unknown)
    return compute_ranking_metrics(is_relevant)


def _average_metrics(group_name: str, metrics: Float64Array) -> RankingScores:
    scores = dict(zip(METRICS, map(compute_mean, metrics.T), strict=True))
    return RankingScores(group_name, len(metrics), scores)


def _index_entries(lists: NeighbourLists, use_classes: bool) -> dict[tuple[str, str], int]:
    """Return the row of the most frequent entry of each (word, class), or of each (word, "")."""
    classes = lists.classes if use_classes else [""] * len(lists.words)
    keys = list(zip(lists.words, classes, strict=True))
    # Entries are in descending order of frequency, so the lowest row must be assigned last.
    return {keys[row]: row for row in reversed(range(len(keys)))}


def _run_paired_tests(
    first: NeighbourLists, second: NeighbourLists, gold: SynonymClasses
) -> list[PairedTest]:
    """Test each metric over the shared targets, matched by word class if both sources have one."""
    use_classes = bool(first.classes and second.classes)
    first_rows = _index_entries(first, use_classes)
    second_rows = _index_entries(second, use_classes)
    shared_keys = [key for key in first_rows if key in second_rows and key[0] in gold.codes]
    first_metrics = _compute_entry_metrics(first, gold)[[first_rows[key] for key in shared_keys]]
    second_metrics = _compute_entry_metrics(second, gold)[[second_rows[key] for key in shared_keys]]
    tests = []
    for metric, differences in zip(METRICS, (first_metrics - second_metrics).T, strict=True):
        t_statistic = p_value = None
        if len(set(differences.tolist())) > 1:
            t_statistic, p_value = map(float, scipy.stats.ttest_1samp(differences, 0))
        mean_difference = compute_mean(differences)
        tests.append(PairedTest(metric, len(shared_keys), mean_difference, t_statistic, p_value))
    return tests


def _infer_word_class(word: str, gold: SynonymClasses) -> str:
    """Return the word class of the first CiLin code of `word`, or "other" if it has no code."""
    codes = gold.codes.get(word)
    return _WORD_CLASS_BY_CATEGORY[codes[0][0]] if codes else "other"


def score_neighbour_lists(
    lists: NeighbourLists, name: str, gold: SynonymClasses, against: NeighbourLists | None = None
) -> SynonymResult:
    """Return the ranking metrics of `lists`, overall and by group of targets.

    Args:
        lists: The neighbour lists to evaluate. Without word classes, CiLin's categories are used.
        name: The label of the result.
        gold: The synonym classes.
        against: The lists of a second source, for paired t-tests.
    """
    is_target = np.array([word in gold.codes for word in lists.words], bool)
    is_test_target = is_target & np.array([is_held_out(word) for word in lists.words], bool)
    metrics = _compute_entry_metrics(lists, gold)
    known_only_metrics = _compute_entry_metrics(lists, gold, skip_unknown=True)
    classes = np.array(
        lists.classes or [_infer_word_class(word, gold) for word in lists.words], str
    )
    count_exponents = np.log10(lists.counts).astype(int)
    return SynonymResult(
        name,
        total=len(lists.words),
        overall=_average_metrics("all", metrics[is_target]),
        held_out=_average_metrics("held out", metrics[is_test_target]),
        listed_only=_average_metrics(
            "and listed neighbours only", known_only_metrics[is_test_target]
        ),
        by_class=[
            _average_metrics(word_class, metrics[is_target & (classes == word_class)])
            for word_class in sorted(set(classes[is_target].tolist()))
        ],
        by_frequency=[
            _average_metrics(
                f"{10**exponent:,}+", metrics[is_target & (count_exponents == exponent)]
            )
            for exponent in np.unique(count_exponents[is_target]).tolist()
        ],
        against=[] if against is None else _run_paired_tests(lists, against, gold),
    )
