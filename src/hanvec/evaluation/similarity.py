"""The rank correlation of a source's similarities with the human scores of word pairs."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hanvec.evaluation.gold_files import ScoredPairs
from hanvec.evaluation.hownet import HowNet
from hanvec.evaluation.statistics import Score, compute_correlation
from hanvec.vectors.protocols import SimilaritySource


@dataclass(frozen=True)
class CorrelationScores:
    """The correlations with the human scores on a subset of the pairs. The fields are JSON keys."""

    covered: int
    """The number of pairs in the subset."""
    spearman: Score | None
    kendall: Score | None
    overlap: Score | None
    """A baseline on the same pairs: Spearman's rho for the Jaccard index of their characters."""


@dataclass(frozen=True)
class SimilarityResult:
    """The scores of a source on one word similarity set. The fields are JSON keys."""

    name: str
    total: int
    """The number of pairs in the set."""
    trained: CorrelationScores
    """Over the pairs whose words are both in the vocabulary."""
    composed: CorrelationScores
    """Over the pairs of `trained` and the pairs whose unseen words have composed vectors."""
    task: Literal["similarity"] = "similarity"


def _compute_character_overlap(first: str, second: str) -> float:
    return len(set(first) & set(second)) / len(set(first) | set(second))


def score_pairs(
    source: SimilaritySource | HowNet,
    name: str,
    pairs: ScoredPairs,
    shared_vocabulary: Container[str] | None = None,
) -> SimilarityResult:
    """Return the correlations of the similarities of `source` with the scores of `pairs`.

    Args:
        source: The similarity measure to evaluate.
        name: The label of the result.
        pairs: The word pairs and their human scores.
        shared_vocabulary: If given, only pairs with both words in `source` and in this container
            are scored, so that two sources can be compared on the same pairs.
    """
    human_scores = np.array(pairs.scores)
    source_scores = np.array(source.similarities(pairs.words), np.float64)  # None becomes NaN.
    overlap_scores = np.array([_compute_character_overlap(*pair) for pair in pairs.words])

    def score_subset(is_selected: NDArray[np.bool_]) -> CorrelationScores:
        expected_scores = human_scores[is_selected]
        return CorrelationScores(
            covered=int(is_selected.sum()),
            spearman=compute_correlation("spearman", expected_scores, source_scores[is_selected]),
            kendall=compute_correlation("kendall", expected_scores, source_scores[is_selected]),
            overlap=compute_correlation("spearman", expected_scores, overlap_scores[is_selected]),
        )

    is_trained = np.array([all(word in source for word in pair) for pair in pairs.words], bool)
    if shared_vocabulary is not None:
        is_trained &= [all(word in shared_vocabulary for word in pair) for pair in pairs.words]
        source_scores[~is_trained] = np.nan
    return SimilarityResult(
        name,
        total=len(human_scores),
        trained=score_subset(is_trained),
        composed=score_subset(~np.isnan(source_scores)),
    )
