"""Grid search for the re-ranking weights on CiLin, following Jin et al."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.errors import InputError
from hanvec.evaluation.gold_files import SynonymClasses
from hanvec.evaluation.synonyms import (
    METRICS,
    compute_ranking_metrics,
    compute_relevance,
    is_held_out,
)
from hanvec.synonyms.rerank import TopKResult, apply_overlap_weights, sort_by_score
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.text.normalisation import simplify_words

_CHAR_WEIGHT_GRID = (1, 1.1, 1.2, 1.35, 1.5, 1.75, 2, 2.5, 3, 4, 6, 10)
_RADICAL_WEIGHT_GRID = (1, 1.02, 1.05, 1.1, 1.15, 1.2, 1.3, 1.5, 2)


def fit_rerank_weights(
    words: list[str],
    top_k: TopKResult,
    shared_counts: NDArray[Any],
    settings: ThesaurusSettings,
    gold: SynonymClasses,
) -> ThesaurusSettings:
    """Return `settings` with the weights that maximise INVR on the targets that are not held out.

    `char_weight` is fitted first, without radicals, and then `radical_weight` if the method uses
    it. A tie selects the lower weight.

    Args:
        words: The word of each entry.
        top_k: The neighbour ids and scores before re-ranking, each of shape (entries, k).
        shared_counts: The number of characters and of radicals that each entry shares with each of
            its neighbours, of shape (2, entries, k).
        settings: The settings, with the method "char" or "char-radical".
        gold: The synonym classes.

    Raises:
        InputError: If `words` and `gold` have no word in common that is not held out.
    """
    words = simplify_words(words)
    training_rows = [
        row for row, word in enumerate(words) if word in gold.codes and not is_held_out(word)
    ]
    if not training_rows:
        raise InputError(
            f"the thesaurus ({len(words):,} entries) and the synonym classes of fit_weights "
            f"({len(gold.codes):,} words) share no words outside the held-out split"
        )
    neighbour_ids, scores = (array[training_rows] for array in top_k)
    shared_counts = shared_counts[:, training_rows]
    is_relevant = compute_relevance(
        [words[row] for row in training_rows],
        [[words[entry_id] for entry_id in ids if entry_id >= 0] for ids in neighbour_ids.tolist()],
        gold,
    )
    # If every list is shorter than k, `is_relevant` may have fewer columns than `scores`.
    missing_column_count = max(0, scores.shape[1] - is_relevant.shape[1])
    is_relevant = np.pad(is_relevant, [(0, 0), (0, missing_column_count)])
    columns = np.broadcast_to(np.arange(scores.shape[1], dtype=np.int32), scores.shape)

    def compute_mean_invr(candidate: ThesaurusSettings) -> float:
        order, _ = sort_by_score(columns, apply_overlap_weights(scores, shared_counts, candidate))
        metrics = compute_ranking_metrics(np.take_along_axis(is_relevant, order, 1))
        return float(metrics[:, METRICS.index("INVR")].mean())

    char_candidates = [
        replace(settings, method="char", char_weight=weight) for weight in _CHAR_WEIGHT_GRID
    ]
    best_settings = max(char_candidates, key=compute_mean_invr)
    if settings.method == "char":
        return best_settings
    radical_candidates = [
        replace(best_settings, method=settings.method, radical_weight=weight)
        for weight in _RADICAL_WEIGHT_GRID
    ]
    return max(radical_candidates, key=compute_mean_invr)
