"""Sentence vectors: sums of word vectors with smooth inverse frequency (SIF) weights."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, count, groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hanvec.core.arrays import Float32Array
from hanvec.core.errors import InputError, UnknownWordError
from hanvec.numeric.linalg import normalise_rows
from hanvec.text.normalisation import has_letter
from hanvec.text.rules import TokenRules
from hanvec.text.segmenter import TOKEN_DELIMITER, delimit_tokens, split_delimited_text
from hanvec.vectors.space import VectorSpace

# A word with relative corpus frequency p has weight _SIF_SMOOTHING / (_SIF_SMOOTHING + p).
_SIF_SMOOTHING = 1e-3
_TEXTS_PER_BATCH = 128


def _segment_texts(texts: Sequence[str], rules: TokenRules) -> Iterator[list[str]]:
    """Yield the tokens of each of `texts`, without newlines, from one call of the segmenter."""
    cleaned_text = rules.normalisation.clean_text("\n".join(texts))
    delimited_text = delimit_tokens(cleaned_text, rules.combined_dictionary, rules.normalisation)
    lines = iter(delimited_text.split("\n"))
    for text in texts:
        yield split_delimited_text(TOKEN_DELIMITER.join(islice(lines, text.count("\n") + 1)))


def _iter_token_lists(texts: Iterable[Any], rules: TokenRules) -> Iterator[Sequence[str]]:
    """Segment each of `texts` that is a string, and check that each other is a list of tokens."""
    for are_strings, group in groupby(texts, lambda text: isinstance(text, str)):
        if are_strings:
            for batch in batched(group, _TEXTS_PER_BATCH, strict=False):
                yield from _segment_texts(batch, rules)
            continue
        for text in group:
            if not (isinstance(text, Sequence) and all(isinstance(token, str) for token in text)):
                raise InputError(
                    f"each item of texts must be a string or a list of strings, not {text!r:.40}"
                )
            yield text


def embed_texts(
    space: VectorSpace,
    word_counts: NDArray[Any],
    rules: TokenRules,
    texts: Iterable[str | Sequence[str]],
    *,
    allow_zeros: bool,
) -> Float32Array:
    """Return a matrix with one unit vector for each of `texts`.

    Stop words, and tokens with no letter or no vector, are skipped.
    An out-of-vocabulary word has weight 1.

    Args:
        space: The word vectors.
        word_counts: The corpus frequency of each word of `space`.
        rules: The rules that segment raw strings, and the stop words.
        texts: Raw strings or token lists.
        allow_zeros: Whether a text with no usable token gives a zero row instead of an error.

    Raises:
        InputError: If a text is neither a string nor a list of strings.
        UnknownWordError: If a text has no usable token and `allow_zeros` is false.
    """
    id_by_token: defaultdict[str, int] = defaultdict(count().__next__)
    token_ids: list[int] = []
    offsets = [0]
    for tokens in _iter_token_lists(texts, rules):
        token_ids += map(id_by_token.__getitem__, tokens)
        offsets.append(len(token_ids))

    distinct_tokens = list(id_by_token)
    rows, token_vectors = space.look_up_words(distinct_tokens)
    smoothing_count = _SIF_SMOOTHING * word_counts.sum()
    token_counts = word_counts[[row or 0 for row in rows]] * [row is not None for row in rows]
    token_weights = (smoothing_count / (smoothing_count + token_counts)).astype(np.float32)
    token_weights[[not has_letter(token) for token in distinct_tokens]] = 0
    token_weights[rules.find_stop_words(distinct_tokens)] = 0

    shape = len(offsets) - 1, len(id_by_token)
    weight_matrix = csr_array((token_weights[token_ids], token_ids, offsets), shape)
    text_vectors = normalise_rows(weight_matrix @ token_vectors)
    if not allow_zeros:
        zero_rows = np.flatnonzero(~text_vectors.any(1))
        if len(zero_rows):
            raise UnknownWordError(
                f"no token of the text at index {zero_rows[0]:,} has a vector; "
                "pass unknown='zero' to get a zero vector for such texts"
            )
    return text_vectors
