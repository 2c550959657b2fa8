"""The processor's float32 multiply-add ceiling, and the multiply-adds that training needs."""

import time
from typing import Any

import numpy as np

from hanvec import Corpus
from hanvec.core.threads import map_threads
from hanvec.numeric.jit import kernel
from hanvec.numeric.simd import LANES, load_vector, store_vector, view_as_simd
from hanvec.training.models.architectures import build_plan
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.models.vocabulary import Vocabulary, WordVocabulary
from hanvec.training.sampling.base import SamplingDistribution

# Twelve independent registers cover the latency of the multiply-add units, and fit on AVX2.
_ACCUMULATOR_WIDTH = 12 * LANES
_ITERATION_COUNT = 200_000_000


@kernel
def _repeat_multiply_add(accumulators: Any, factor: np.float32, iteration_count: int) -> None:
    """Apply `iteration_count` multiply-adds to each lane of `accumulators[0]`, in registers."""
    values = load_vector(accumulators, 0)
    for _ in range(iteration_count):
        values = values * factor + factor
    store_vector(accumulators, 0, values)


def _run_multiply_adds(iteration_count: int) -> None:
    accumulators = view_as_simd(np.zeros(_ACCUMULATOR_WIDTH, np.float32), _ACCUMULATOR_WIDTH)
    _repeat_multiply_add(accumulators, np.float32(0.5), iteration_count)


def measure_multiply_add_ceiling(thread_count: int) -> float:
    """Return the multiply-adds per second of `thread_count` threads that access no memory."""
    _run_multiply_adds(1)  # keeps compilation out of the timing
    start_time = time.perf_counter()
    list(map_threads(_run_multiply_adds, [_ITERATION_COUNT] * thread_count, thread_count))
    seconds = time.perf_counter() - start_time
    return thread_count * _ITERATION_COUNT * _ACCUMULATOR_WIDTH / seconds


def count_epoch_multiply_adds(corpus: Corpus, settings: Settings) -> float:
    """Return the expected multiply-adds of one epoch of `settings`, which must not be skip-gram.

    Each logit takes three products of `settings.dim` values: the logit itself, the hidden gradient
    and the output update. Each input row takes two: pooling and the update. Padding, window sums
    and the sigmoid are not counted.
    """
    words = WordVocabulary.from_corpus(corpus, settings)
    user_tables = UserTables({}, [])
    vocabulary = Vocabulary.from_words(words, corpus.rules.normalisation, settings, user_tables)
    plan = build_plan(vocabulary, settings)
    distribution = SamplingDistribution.from_vocabulary(words, settings, max_block_size=1)
    statistics = distribution.statistics
    logit_count = len(plan.heads) * (settings.negative + 1)
    row_count = statistics.word_probabilities @ sum(
        term.rows_by_word.lengths for term in plan.terms
    )
    return statistics.examples_per_epoch * settings.dim * (3 * logit_count + 2 * row_count)
