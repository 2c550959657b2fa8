"""A corpus's discovered terms, each with its count and an example."""

import re
from dataclasses import dataclass

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array, iter_slices, release_mapped_pages
from hanvec.corpus.corpus import LINE_END_ID, Corpus
from hanvec.text.normalisation import canonicalise_words

_EXAMPLE_RADIUS = 8
_BATCH_TOKENS = 1 << 20
_TOKEN_SEPARATOR = "\n"
# The encoded text has no whitespace, so a space is restored only between two Latin words.
_LATIN_WORD_GAP = re.compile(f"(?<=[0-9A-Za-z]){_TOKEN_SEPARATOR}(?=[0-9A-Za-z])")


@dataclass(frozen=True)
class Term:
    """A discovered term."""

    term: str
    """Its most frequent spelling."""
    count: int
    """The number of its occurrences that are not inside a longer term."""
    score: float
    """The estimated probability that it is a term."""
    example: str
    """The text around its first occurrence."""


def _count_tokens(text: Int32Array, is_selected: np.ndarray) -> tuple[Int64Array, dict[int, int]]:
    """Return the count of each selected token id in `text`, and the position of its first use."""
    counts = np.zeros(len(is_selected), np.int64)
    first_positions: dict[int, int] = {}
    for span in iter_slices(len(text), _BATCH_TOKENS):
        positions = span.start + np.flatnonzero(is_selected[text[span]])
        ids, indices, batch_counts = np.unique(
            text[positions], return_index=True, return_counts=True
        )
        counts[ids] += batch_counts
        first_positions = (
            dict(zip(ids.tolist(), positions[indices].tolist(), strict=True)) | first_positions
        )
        release_mapped_pages(text)
    return counts, first_positions


def _format_example(corpus: Corpus, position: int) -> str:
    start = max(0, position - _EXAMPLE_RADIUS)
    left_ids = [LINE_END_ID, *corpus.ids[start:position].tolist()][::-1]
    right_ids = [*corpus.ids[position : position + _EXAMPLE_RADIUS + 1].tolist(), LINE_END_ID]
    ids = left_ids[: left_ids.index(LINE_END_ID)][::-1] + right_ids[: right_ids.index(LINE_END_ID)]
    text = _TOKEN_SEPARATOR.join(corpus.tokens[token_id] for token_id in ids)
    return _LATIN_WORD_GAP.sub(" ", text).replace(_TOKEN_SEPARATOR, "").replace("_", " ")


def list_terms(corpus: Corpus) -> list[Term]:
    """Return the terms that were discovered in `corpus`, by descending score and then count."""
    keys = canonicalise_words(corpus.tokens, corpus.rules.normalisation)
    scores = [corpus.term_scores.get(key.replace("_", " ")) for key in keys]
    # The last item is for LINE_END_ID.
    is_term = np.array([*(score is not None for score in scores), False])
    counts, first_positions = _count_tokens(corpus.text_ids, is_term)
    terms = [
        Term(
            term=corpus.tokens[token_id].replace("_", " "),
            count=int(counts[token_id]),
            score=scores[token_id] or 0.0,
            example=_format_example(corpus, position),
        )
        for token_id, position in first_positions.items()
    ]
    return sorted(terms, key=lambda term: (-term.score, -term.count, term.term))
