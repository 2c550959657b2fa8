"""The CPU sampler: subsampling, context windows and negatives, in Numba kernels."""

from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from hanvec.core.arrays import Int32Array
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.numeric.jit import inlined, kernel
from hanvec.training.engines.base import Batch
from hanvec.training.sampling.base import MAX_THRESHOLD, SamplingDistribution


class _Examples(NamedTuple):
    """Output buffers for the fields of `Batch` with the same names."""

    target_positions: Int32Array
    context_starts: Int32Array
    context_stops: Int32Array


@inlined
def _generate_random_pair(seed: Any, index: Any) -> tuple[Any, Any]:
    """Return the high and low 32 bits of SplitMix64's output number `index`."""
    bits = seed + uint64(index) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    bits ^= bits >> uint64(31)
    return bits >> uint64(32), bits & uint64(MAX_THRESHOLD)


@inlined
def _scale_to_range(random_bits: Any, stop: Any) -> Any:
    """Map 32 uniform random bits to an integer in [0, `stop`)."""
    return (random_bits * uint64(stop)) >> uint64(32)


@kernel
def _subsample_tokens(
    token_ids: Int32Array,
    subsampling_table: NDArray[np.void],
    seed: np.uint64,
    word_ids: Int32Array,
    line_ends: Int32Array,
) -> tuple[int, int]:
    """Write the words that subsampling keeps, and the end of each line among those words.

    Args:
        token_ids: int32, shape (n,), with LINE_END_ID after each line.
        subsampling_table: As in `SamplingDistribution`.
        seed: The seed of the random stream.
        word_ids: Output; int32, shape (n,).
        line_ends: Output; int32, shape (n,); exclusive indices into `word_ids`.

    Returns:
        The number of lines written, and the number of vocabulary words before subsampling.
    """
    kept_count = line_start = line_count = token_count = 0
    for position, token_id in enumerate(token_ids):
        if token_id != LINE_END_ID:
            entry = subsampling_table[uint64(token_id)]
            word_ids[uint64(kept_count)] = entry.word_id
            kept_count += _generate_random_pair(seed, position)[0] < entry.keep_threshold
            token_count += entry.word_id >= 0
        else:
            # A line with a single remaining word is dropped, since that word has no context.
            if kept_count - line_start > 1:
                line_ends[line_count] = line_start = kept_count
                line_count += 1
            kept_count = line_start
    return line_count, token_count


@kernel
def _sample_windows(
    line_ends: Int32Array, max_radius: int, is_skipgram: bool, seed: np.uint64, examples: _Examples
) -> int:
    """Write an example for each word, or for each word and context word, and return their number.

    Args:
        line_ends: int32, shape (line count,); the exclusive end position of each line.
        max_radius: Each window's radius is uniform in [1, `max_radius`].
        is_skipgram: Whether to write a separate example for each context word.
        seed: The seed of the random stream.
        examples: Output; three int32 arrays, each at least one longer than the example count.
    """
    example_count = line_start = 0
    for line_end in line_ends:
        for target in range(line_start, line_end):
            random_bits = _generate_random_pair(seed, target)[0]
            window_radius: Any = 1 + np.int64(_scale_to_range(random_bits, max_radius))
            window_start = max(line_start, target - window_radius)
            window_stop = min(line_end, target + window_radius + 1)
            for start in range(window_start, window_stop if is_skipgram else window_start + 1):
                examples.target_positions[example_count] = target
                examples.context_starts[example_count] = start
                examples.context_stops[example_count] = start + 1 if is_skipgram else window_stop
                # The pair of a target with itself is overwritten by the next example.
                example_count += not (is_skipgram and start == target)
        line_start = line_end
    return example_count


@kernel
def _sample_negatives(
    alias_table: NDArray[np.void], seed: np.uint64, negative_ids: Int32Array
) -> None:
    """Fill `negative_ids` (int32, one-dimensional) with word ids drawn from `alias_table`."""
    for index in range(len(negative_ids)):
        word_bits, accept_bits = _generate_random_pair(seed, index)
        word_id = _scale_to_range(word_bits, len(alias_table))
        entry = alias_table[word_id]
        # The selection is arithmetic because a branch would be mispredicted half the time.
        is_accepted = accept_bits < entry.accept_threshold
        negative_ids[index] = entry.alias_id + is_accepted * (np.int64(word_id) - entry.alias_id)


def _interleave_blocks(values: Int32Array, block_size: int, group_size: int) -> Int32Array:
    """Reorder each whole block of `values` in place, and return `values`.

    The examples of a group then come from distant positions, and seldom share context words.
    """
    whole_blocks = values[: len(values) // block_size * block_size]
    blocks = whole_blocks.reshape(-1, group_size, block_size // group_size)
    blocks[:] = blocks.transpose(0, 2, 1).reshape(blocks.shape)
    return values


class CpuSampler:
    """The `Sampler` that returns each `Batch` in host memory."""

    def __init__(self, distribution: SamplingDistribution) -> None:
        self._distribution = distribution

    def sample_batch(
        self, token_ids: Int32Array, seed: np.random.SeedSequence
    ) -> tuple[Batch, int]:
        """Return a batch, and the number of vocabulary words in `token_ids` before subsampling."""
        distribution = self._distribution
        subsampling_seed, window_seed, negative_seed = seed.generate_state(3, np.uint64)

        word_ids, line_ends = np.empty((2, len(token_ids)), np.int32)
        line_count, token_count = _subsample_tokens(
            token_ids, distribution.subsampling_table, subsampling_seed, word_ids, line_ends
        )
        line_ends = line_ends[:line_count]
        word_ids = word_ids[: line_ends[-1] if line_count else 0]

        max_radius = distribution.max_window_radius
        capacity = len(word_ids) * (2 * max_radius if distribution.is_skipgram else 1) + 1
        examples = _Examples(*np.empty((3, capacity), np.int32))
        example_count = _sample_windows(
            line_ends, max_radius, distribution.is_skipgram, window_seed, examples
        )

        group_size = distribution.group_size
        block_size = distribution.block_size
        group_count = -(-example_count // group_size)
        negative_ids = np.empty((group_count, distribution.negative_count), np.int32)
        _sample_negatives(distribution.alias_table, negative_seed, negative_ids.reshape(-1))
        targets, starts, stops = (
            _interleave_blocks(values[:example_count], block_size, group_size)
            for values in examples
        )
        batch = Batch(word_ids, targets, starts, stops, negative_ids, group_size, block_size)
        return batch, token_count
