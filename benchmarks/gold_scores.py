"""Score a model on the gold sets, for the benchmarks that compare vectors."""

from itertools import compress
from zlib import crc32

import numpy as np

import hanvec
from hanvec.api.evaluate import score_gold_sets
from hanvec.evaluation.datasets import DEFAULT_SETS, read_gold_sets
from hanvec.evaluation.gold_files import AnalogyQuestions, ScoredPairs

# The default settings were tuned on one half of each of these sets. The other half is held out.
TUNING_SETS = ("cos960", "ca8-morphological", "ca8-semantic")
SCORE_COLUMNS = [
    *DEFAULT_SETS,
    *(f"{name}, held out" for name in TUNING_SETS),
    "cos960, all pairs",
    "cos960, all pairs, held out",
]


def select_held_out_half(gold: ScoredPairs | AnalogyQuestions) -> ScoredPairs | AnalogyQuestions:
    """Return the half of `gold` that was not used for tuning.

    Pairs are split by index. Analogies are split by a hash of their last two words, so that no
    answer pair occurs in both halves.
    """
    if isinstance(gold, ScoredPairs):
        return ScoredPairs(gold.words[1::2], gold.scores[1::2])
    is_held_out = [crc32((query + answer).encode()) % 2 for _, _, query, answer in gold.questions]
    return AnalogyQuestions(
        list(compress(gold.questions, is_held_out)), list(compress(gold.sections, is_held_out))
    )


def select_covered_items(
    gold: ScoredPairs | AnalogyQuestions, words: set[str]
) -> ScoredPairs | AnalogyQuestions:
    """Return the items of `gold` that consist only of `words`."""
    if isinstance(gold, ScoredPairs):
        is_covered = list(map(words.issuperset, gold.words))
        return ScoredPairs(
            list(compress(gold.words, is_covered)), list(compress(gold.scores, is_covered))
        )
    is_covered = list(map(words.issuperset, gold.questions))
    return AnalogyQuestions(
        list(compress(gold.questions, is_covered)), list(compress(gold.sections, is_covered))
    )


def compute_gold_scores(model: hanvec.Model, shared_words: set[str] | None = None) -> list[float]:
    """Return 100 times the score of `model` for each of `SCORE_COLUMNS`, or NaN if it has none.

    A score is Spearman's rho or analogy accuracy. The "all pairs" columns include the pairs with
    composed vectors; the other columns cover only in-vocabulary items. If `shared_words` is
    given, every column covers only the items that consist of those words.
    """
    gold_sets = read_gold_sets(DEFAULT_SETS)
    gold_sets += [
        (name, select_held_out_half(gold)) for name, gold in gold_sets if name in TUNING_SETS
    ]
    if shared_words is not None:
        gold_sets = [(name, select_covered_items(gold, shared_words)) for name, gold in gold_sets]
    results = score_gold_sets(model, gold_sets)
    scores = [
        result.trained.spearman if result.task == "similarity" else result.accuracy
        for result in results
    ]
    scores += [result.composed.spearman for result in results if result.name == "cos960"]
    return [100 * score.value if score else np.nan for score in scores]
