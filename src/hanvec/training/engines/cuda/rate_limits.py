"""Per-row learning-rate limits, which keep training stable with thousands of concurrent examples.

Concurrent examples do not see each other's updates. A row that hundreds of them use, such as 口 or
的, receives hundreds of corrections for the same error, and overshoots. Each row's learning rate is
therefore limited, in inverse proportion to the number of concurrent examples that use the row.
Only the most frequent rows reach their limits.
"""

from typing import NamedTuple, Self

import numpy as np

from hanvec.core.arrays import Float32Array, Float64Array
from hanvec.training.models.plan import Plan
from hanvec.training.models.row_load import (
    SamplingStatistics,
    estimate_input_accesses,
    estimate_output_accesses,
)

# The maximum sum of a row's concurrent updates, in units of one example's whole gradient.
_MAX_CONCURRENT_INPUT_STEP = 1.0
_MAX_CONCURRENT_OUTPUT_STEP = 8.0
# Concurrency is limited so that a run has at least this many sequential rounds of updates.
# Otherwise a row at its learning-rate limit would be undertrained in a short run.
_MIN_SEQUENTIAL_ROUNDS = 4096
_MIN_DIVISOR = 1e-9


class RowContention(NamedTuple):
    """The concurrency limit of a run, and each row's load.

    A row's load is the reciprocal of its maximum learning rate with one other concurrent example.
    """

    max_concurrent_examples: float
    input_loads: Float64Array
    output_loads: Float64Array

    @classmethod
    def from_plan(cls, plan: Plan, statistics: SamplingStatistics, epoch_count: int) -> Self:
        """Estimate the contention of `plan` in `epoch_count` epochs with these `statistics`."""
        # The fraction of one example's whole gradient that each row receives, on average.
        input_steps = np.zeros(plan.input_row_count)
        for accesses in estimate_input_accesses(plan, statistics):
            term = accesses.term
            probabilities = accesses.entry_probabilities
            if term.divides_gradient:
                weights = term.rows_by_word.weights
                mean_weight_per_word = max(float(probabilities @ weights), _MIN_DIVISOR)
                entry_steps = probabilities * weights * term.weight_in_head / mean_weight_per_word
            else:
                word_count = term.from_context * statistics.mean_context_size + term.from_target
                entry_steps = probabilities * word_count
            input_steps += accesses.sum_by_row(term.learning_rate_factor * entry_steps)
        output_steps = len(plan.heads) * estimate_output_accesses(statistics)
        example_count = statistics.examples_per_epoch * epoch_count
        return cls(
            max_concurrent_examples=example_count / _MIN_SEQUENTIAL_ROUNDS,
            input_loads=input_steps / _MAX_CONCURRENT_INPUT_STEP,
            output_loads=output_steps / _MAX_CONCURRENT_OUTPUT_STEP,
        )

    def get_program_count(self, block_size: int, max_program_count: int) -> int:
        """Return how many programs may each train a block of `block_size` examples at once."""
        return int(np.clip(self.max_concurrent_examples / block_size, 1, max_program_count))

    def compute_max_learning_rates(self, concurrent_example_count: int) -> list[Float32Array]:
        """Return the learning-rate limits of the input rows and of the output rows.

        `concurrent_example_count` is the number of examples in all programs but one.
        """
        return [
            (1 / np.maximum(concurrent_example_count * loads, _MIN_DIVISOR)).astype(np.float32)
            for loads in (self.input_loads, self.output_loads)
        ]
