"""Estimates of how often training accesses each row of the weights.

The CUDA engine derives its learning-rate limits from these estimates, and distributed training
derives how often it synchronises each row and how it merges the row's deltas.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hanvec.core.arrays import Float64Array
from hanvec.training.models.plan import Plan, Term


class SamplingStatistics(NamedTuple):
    """The expected content of a run's batches, after subsampling."""

    examples_per_epoch: float
    mean_context_size: float
    """The mean number of words in one example's context."""
    word_probabilities: Float64Array
    """For each word, the probability that it is a given target, or a given context word."""
    negatives_per_example: Float64Array
    """For each word, the expected number of times that it is among one example's negatives."""


class TermAccesses(NamedTuple):
    """How often one term of a plan accesses the input rows."""

    term: Term
    entry_probabilities: Float64Array
    """For each entry of `term.rows_by_word`, the probability of the word that lists it."""
    input_row_count: int

    def sum_by_row(self, entry_values: Float64Array) -> Float64Array:
        """Return, for each input row, the sum of `entry_values` over the entries with that row."""
        sums = np.bincount(self.term.rows_by_word.rows, entry_values, self.input_row_count)
        return sums.astype(np.float64, copy=False)


def estimate_input_accesses(plan: Plan, statistics: SamplingStatistics) -> Iterator[TermAccesses]:
    """Yield the input-row accesses of each term of `plan`, for one word drawn from the corpus."""
    for term in plan.terms:
        entry_probabilities = statistics.word_probabilities[term.rows_by_word.list_indices]
        yield TermAccesses(term, entry_probabilities, plan.input_row_count)


def estimate_output_accesses(statistics: SamplingStatistics) -> Float64Array:
    """Return how often one prediction accesses each output row, as the target or as a negative."""
    return statistics.word_probabilities + statistics.negatives_per_example
