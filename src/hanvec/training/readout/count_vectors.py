"""Count-based word vectors: an SVD of the positive pointwise mutual information (PPMI).

On a small corpus they are more reliable than trained rows, and they do not depend on spelling.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hanvec.core.arrays import (
    Float32Array,
    IndexArray,
    Int32Array,
    Int64Array,
    iter_row_chunks,
    iter_slices,
)
from hanvec.core.threads import map_threads
from hanvec.corpus.corpus import LINE_END_ID, Corpus
from hanvec.numeric.decomposition import compute_randomised_svd, fit_rotation
from hanvec.numeric.linalg import normalise_rows
from hanvec.training.run_inputs import RunInputs
from hanvec.vectors.model import Model

_WINDOW_RADIUS = 5
# These three limits bound the time and the memory by the size of the vocabulary.
_MAX_WINDOWS_PER_WORD = 300
_MAX_CONTEXT_COUNT = 20_000
_MAX_BASIS_WORD_COUNT = 4000
_MAX_ALIGNMENT_WORD_COUNT = 50_000
# In continued training, the count vectors of a shorter text get proportionally less weight.
_MIN_RELIABLE_TOKEN_COUNT = 10_000
_CONTEXT_SMOOTHING_EXPONENT = 0.75
# Singular values below this fraction of the largest are rounding errors.
_MIN_RELATIVE_SINGULAR_VALUE = 1e-3
_NO_CONTEXT = -1
# Two copies of the context ids, the word ids, and the sort order.
_PEAK_BYTES_PER_WINDOW = 56

_OFFSETS = np.delete(np.arange(-_WINDOW_RADIUS, _WINDOW_RADIUS + 1), _WINDOW_RADIUS)
# The weight of each offset in each kind of context: the previous token, the next, and the window.
_OFFSET_WEIGHTS = np.array(
    [_OFFSETS == -1, _OFFSETS == 1, 1 - (abs(_OFFSETS) - 1) / _WINDOW_RADIUS], np.float32
)


class _Windows(NamedTuple):
    """A sample of the occurrences of each word, in order of word id."""

    context_ids: NDArray[np.int16]
    """For each occurrence and each of _OFFSETS, a token id or _NO_CONTEXT."""
    word_offsets: Int64Array
    """For each word and one more, the index of its first occurrence."""


def estimate_count_vector_bytes(word_counts: Int64Array, dim: int) -> int:
    """Return the peak memory of computing the count vectors of words with `word_counts`."""
    window_count = int(np.minimum(word_counts, _MAX_WINDOWS_PER_WORD).sum())
    return _PEAK_BYTES_PER_WINDOW * window_count + np.float16().nbytes * dim * len(word_counts)


def _sample_windows(
    corpus: Corpus, word_id_by_token: Int32Array, word_counts: Int64Array, seed: int
) -> _Windows:
    """Sample about _MAX_WINDOWS_PER_WORD occurrences of each word, or take all of a rarer word."""
    rng = np.random.default_rng(seed)
    # The appended elements are for LINE_END_ID and for untrained tokens, whose ids are both -1.
    word_id_by_token = np.append(word_id_by_token, np.int32(-1))
    keep_probabilities = np.append(_MAX_WINDOWS_PER_WORD / word_counts, 0)
    probability_by_token = keep_probabilities.astype(np.float32)[word_id_by_token]
    word_id_chunks, context_chunks = [], []
    for token_ids in iter_row_chunks(corpus.ids):
        is_sampled = rng.random(len(token_ids), np.float32) < probability_by_token[token_ids]
        positions = np.flatnonzero(is_sampled)
        padded_ids = np.pad(token_ids, _WINDOW_RADIUS, constant_values=LINE_END_ID)
        context_ids = np.empty((len(positions), len(_OFFSETS)), np.int16)
        for columns in (range(_WINDOW_RADIUS)[::-1], range(_WINDOW_RADIUS, len(_OFFSETS))):
            is_in_line = np.ones(len(positions), bool)
            for column in columns:
                ids = padded_ids[_WINDOW_RADIUS + _OFFSETS[column] :].take(positions)
                is_in_line &= ids != LINE_END_ID
                is_context = is_in_line & (ids < _MAX_CONTEXT_COUNT)
                context_ids[:, column] = np.where(is_context, ids, _NO_CONTEXT)
        word_id_chunks.append(word_id_by_token[token_ids[positions]])
        context_chunks.append(context_ids)
    word_ids = np.concatenate(word_id_chunks)
    window_counts = np.bincount(word_ids, minlength=len(word_counts))
    context_ids = np.concatenate(context_chunks)
    del context_chunks
    order = np.argsort(word_ids, stable=True)
    return _Windows(context_ids.take(order, 0), np.append(0, window_counts.cumsum()))


def _compute_ppmi(windows: _Windows, span: slice, context_probabilities: Float32Array) -> Any:
    """Return a sparse row for each word in `span`, with a unit block for each kind of context."""
    word_offsets = windows.word_offsets[span.start : span.stop + 1]
    context_ids = windows.context_ids[word_offsets[0] : word_offsets[-1]]
    shape = len(word_offsets) - 1, len(context_probabilities)
    blocks = []
    for offset_weights in _OFFSET_WEIGHTS:
        column_ids = context_ids[:, offset_weights > 0]
        weights = offset_weights[offset_weights > 0] * (column_ids != _NO_CONTEXT)
        row_offsets = (word_offsets - word_offsets[0]) * column_ids.shape[1]
        block = sparse.csr_array((weights.ravel(), column_ids.ravel().clip(0), row_offsets), shape)
        # The transposition sorts the entries in linear time, so duplicates are summed quickly.
        block = block.tocsc()
        block.sum_duplicates()
        block.eliminate_zeros()
        block = block.tocsr()
        row_lengths = np.diff(block.indptr)
        expected_counts = block.sum(1).repeat(row_lengths) * context_probabilities[block.indices]
        block.data = np.log(block.data / expected_counts).clip(0)
        block.data /= np.sqrt(block.power(2).sum(1)).clip(1e-6).repeat(row_lengths)
        block.eliminate_zeros()
        blocks.append(block)
    return sparse.hstack(blocks, "csr")


def compute_count_vectors(
    corpus: Corpus,
    word_id_by_token: Int32Array,
    word_counts: Int64Array,
    dim: int,
    seed: int,
    thread_count: int = 1,
) -> NDArray[np.float16]:
    """Return a unit row for each word, or zeros for a word with no context in `corpus`.

    `word_counts` is positive and descending, and `word_id_by_token` is -1 for an untrained token.
    The SVD is fitted on the most frequent words, and every word is projected onto its basis.
    """
    windows = _sample_windows(corpus, word_id_by_token, word_counts, seed)
    context_weights = corpus.counts[:_MAX_CONTEXT_COUNT] ** _CONTEXT_SMOOTHING_EXPONENT
    context_probabilities = (context_weights / context_weights.sum()).astype(np.float32)
    basis_rows = _compute_ppmi(windows, slice(0, _MAX_BASIS_WORD_COUNT), context_probabilities)
    left_vectors, squared_values = compute_randomised_svd(basis_rows, dim, thread_count)
    is_significant = squared_values > _MIN_RELATIVE_SINGULAR_VALUE**2 * squared_values.max()
    # This maps a row of PPMI to its row of U * sqrt(S).
    projection = basis_rows.T @ (
        left_vectors[:, is_significant] * squared_values[is_significant] ** -0.75
    )
    vectors = np.zeros((len(word_counts), dim), np.float16)

    def project_span(span: slice) -> None:
        rows = _compute_ppmi(windows, span, context_probabilities)
        vectors[span, : projection.shape[1]] = normalise_rows(rows @ projection)

    list(map_threads(project_span, iter_slices(len(vectors)), thread_count))
    return vectors


def _align_vectors(
    vectors: NDArray[np.float16], word_ids: IndexArray, word_vectors: Float32Array
) -> None:
    """Centre the rows of `vectors`, and rotate them towards `word_vectors[word_ids]`, in place."""
    mean = vectors.mean(0, np.float32)

    def centre_span(span: slice) -> Float32Array:
        return normalise_rows((vectors[span] - mean) * vectors[span].any(1, keepdims=True))

    fitted_span = slice(_MAX_ALIGNMENT_WORD_COUNT)
    rotation = fit_rotation(centre_span(fitted_span), word_vectors[word_ids[fitted_span]])
    for span in iter_slices(len(vectors)):
        vectors[span] = centre_span(span) @ rotation


def _gather_base_vectors(
    base_model: Model, words: Sequence[str], word_vectors: Float32Array
) -> NDArray[np.float16]:
    """Return the stored count vector of each of `words`, or else its row of `word_vectors`."""
    vectors = word_vectors.astype(np.float16)
    training_data = base_model.training_data
    if training_data and training_data.count_vectors is not None:
        id_by_word = {word: word_id for word_id, word in enumerate(words)}
        vectors[[id_by_word[word] for word in base_model.words]] = training_data.count_vectors
    return vectors


def compute_aligned_count_vectors(
    run: RunInputs, word_vectors: Float32Array, thread_count: int
) -> NDArray[np.float16]:
    """Return the count vector of each word of `run`, in the space of the unit `word_vectors`.

    With a base model, a word's old and new vectors are weighted by its counts in the two corpora.
    """
    words = run.words
    counts = words.counts_in_corpus
    word_ids = np.argsort(-counts, stable=True)[: np.count_nonzero(counts)]
    # The appended element maps the id -1 to itself.
    ranks = np.full(len(counts) + 1, -1, np.int32)
    ranks[word_ids] = np.arange(len(word_ids))
    new_vectors = compute_count_vectors(
        run.corpus,
        ranks[words.word_id_by_token],
        counts[word_ids],
        run.settings.dim,
        run.settings.seed,
        thread_count,
    )
    _align_vectors(new_vectors, word_ids, word_vectors)
    if run.base_model is None:
        return new_vectors
    vectors = _gather_base_vectors(run.base_model, words.spellings, word_vectors)
    reliability = min(1, words.corpus_token_count / _MIN_RELIABLE_TOKEN_COUNT)
    new_fractions = (reliability * counts / words.counts).astype(np.float32)[word_ids, None]
    vectors[word_ids] = normalise_rows(
        new_fractions * new_vectors + (1 - new_fractions) * vectors[word_ids]
    )
    return vectors
