"""The sampler interface, and the distributions that every sampler draws from."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float64Array, IndexArray, Int32Array
from hanvec.numeric.jit import kernel
from hanvec.training.models.row_load import SamplingStatistics
from hanvec.training.models.settings import Settings
from hanvec.training.models.vocabulary import WordVocabulary

MAX_THRESHOLD = 2**32 - 1
"""A probability p is stored as p * MAX_THRESHOLD, for comparison with a random uint32."""

_NEGATIVE_SAMPLING_EXPONENT = 0.75
_MIN_SUBSAMPLED_TOKEN_COUNT = 100_000
# A block sums its updates before applying them, so a word that is repeated often in one block
# overshoots. This limits the expected occurrences of the most frequent word in a block.
_MAX_REPEATS_PER_BLOCK = 2
_SUBSAMPLING_DTYPE = np.dtype([("word_id", np.int32), ("keep_threshold", np.uint32)])
_ALIAS_DTYPE = np.dtype([("alias_id", np.int32), ("accept_threshold", np.uint32)])


@kernel
def _fill_alias_table(
    scaled_probabilities: NDArray[np.floating],
    descending_order: IndexArray,
    alias_table: NDArray[np.void],
) -> None:
    """Fill Walker's alias table: each word below the mean is padded with one above the mean.

    Args:
        scaled_probabilities: float64, shape (word count,), with mean 1. It is overwritten.
        descending_order: intp, shape (word count,); the word ids by descending probability.
        alias_table: `_ALIAS_DTYPE`, shape (word count,), zeroed.
    """
    first = 0
    last = len(scaled_probabilities) - 1
    while first < last:
        if scaled_probabilities[descending_order[first]] < 1:
            word_id = descending_order[first]
            first += 1
        else:
            word_id = descending_order[last]
            last -= 1
        alias_id = descending_order[first]
        probability = scaled_probabilities[word_id]
        alias_table[word_id].alias_id = alias_id
        alias_table[word_id].accept_threshold = min(probability, 1) * MAX_THRESHOLD
        scaled_probabilities[alias_id] -= 1 - probability
    alias_table[descending_order[first]].alias_id = descending_order[first]


def _build_alias_table(weights: NDArray[np.floating]) -> NDArray[np.void]:
    """Return the alias table that samples each word in proportion to `weights`."""
    alias_table = np.zeros(len(weights), _ALIAS_DTYPE)
    _fill_alias_table(weights / weights.mean(), np.argsort(-weights, kind="stable"), alias_table)
    return alias_table


def _build_subsampling_table(
    word_id_by_token: Int32Array, keep_probabilities: Float64Array
) -> NDArray[np.void]:
    """Return each token's word id and keep threshold, given each word's keep probability."""
    subsampling_table = np.zeros(len(word_id_by_token), _SUBSAMPLING_DTYPE)
    subsampling_table["word_id"] = word_id_by_token
    # The appended element is the probability for the word id -1.
    token_probabilities = np.append(keep_probabilities, 0)[word_id_by_token]
    subsampling_table["keep_threshold"] = token_probabilities * MAX_THRESHOLD
    return subsampling_table


@dataclass(frozen=True, repr=False, eq=False)
class SamplingDistribution:
    """The probabilities and batch layout of one run, independent of the device that samples."""

    subsampling_table: NDArray[np.void]
    """By token id: `word_id`, or -1 if the token is not trained, and `keep_threshold`."""
    alias_table: NDArray[np.void]
    """The negative distribution, by word id. A uniformly drawn word is accepted if a random uint32
    is below its `accept_threshold`, and is otherwise replaced by its `alias_id`."""
    max_window_radius: int
    is_skipgram: bool
    """Whether each example has a single context word."""
    negative_count: int
    group_size: int
    """As in `Batch`."""
    block_size: int
    """As in `Batch`."""
    statistics: SamplingStatistics

    @classmethod
    def from_vocabulary(
        cls, words: WordVocabulary, settings: Settings, max_block_size: int
    ) -> Self:
        """Return word2vec's subsampling and negative distributions for `words`.

        The block size is at most `max_block_size`, and is smaller if one word is very frequent.
        """
        counts = words.counts_in_corpus
        # In a short continuation of a base model, even a word that occurs once would seem frequent.
        min_token_count = min(int(words.counts.sum()), _MIN_SUBSAMPLED_TOKEN_COUNT)
        token_count = max(words.corpus_token_count, min_token_count)
        # The subsampling threshold divided by each word's relative frequency.
        threshold_ratios = (settings.sample or np.inf) * token_count / np.maximum(counts, 1)
        keep_probabilities = np.minimum(np.sqrt(threshold_ratios) + threshold_ratios, 1)
        kept_counts = keep_probabilities * counts
        negative_weights = counts**_NEGATIVE_SAMPLING_EXPONENT

        max_stable_block_size = _MAX_REPEATS_PER_BLOCK * kept_counts.sum() / kept_counts.max()
        block_size = int(min(max_block_size, max_stable_block_size))
        group_size = min(settings.share_negatives, block_size)

        is_skipgram = settings.model == "skipgram"
        mean_window_size = settings.window + 1
        statistics = SamplingStatistics(
            examples_per_epoch=float(kept_counts.sum()) * (mean_window_size if is_skipgram else 1),
            mean_context_size=1 if is_skipgram else mean_window_size,
            word_probabilities=kept_counts / kept_counts.sum(),
            negatives_per_example=settings.negative * negative_weights / negative_weights.sum(),
        )
        return cls(
            subsampling_table=_build_subsampling_table(words.word_id_by_token, keep_probabilities),
            alias_table=_build_alias_table(negative_weights),
            max_window_radius=settings.window,
            is_skipgram=is_skipgram,
            negative_count=settings.negative,
            group_size=group_size,
            block_size=block_size - block_size % group_size,
            statistics=statistics,
        )


class Sampler[BatchType](Protocol):
    """Makes every random choice of training, for an engine that takes batches of `BatchType`."""

    def sample_batch(
        self, token_ids: Int32Array, seed: np.random.SeedSequence
    ) -> tuple[BatchType, int]:
        """Return a batch, and the number of vocabulary words in `token_ids` before subsampling.

        The same arguments give the same batch. Threads may call this concurrently.
        """
