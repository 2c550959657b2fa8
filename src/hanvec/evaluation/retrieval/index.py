"""An in-memory positional index that scores terms, phrases and synonyms as Lucene's BM25 does.

BM25 libraries for Python have neither phrases nor Lucene's `SynonymQuery`.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hanvec.core.arrays import Float32Array, Int32Array
from hanvec.core.index_tokens import IndexTokens
from hanvec.text.analysis import get_tokeniser, is_indexed

_K1 = 1.2
_B = 0.75
# Lucene stores a document's length in one byte: 24 exact values, then four significant bits.
_EXACT_LENGTH_COUNT = 24
_SIGNIFICANT_BITS = 4
_PHRASE_CACHE_SIZE = 1 << 16

Phrase = tuple[str, ...]
"""Consecutive tokens. A term is a phrase of one token."""


class Matches(NamedTuple):
    """The documents that match a query, in ascending order, and their scores."""

    document_ids: Int32Array
    scores: Float32Array


NO_MATCHES = Matches(np.empty(0, np.int32), np.empty(0, np.float32))


def _quantise_lengths(lengths: NDArray[Any]) -> NDArray[Any]:
    excess = np.maximum(lengths - _EXACT_LENGTH_COUNT, 0)
    shifts = np.maximum(np.frexp(excess)[1] - _SIGNIFICANT_BITS, 0)
    rounded_lengths: NDArray[Any] = lengths - excess + (excess >> shifts << shifts)
    return rounded_lengths


class SearchIndex:
    """The index of `texts`, analysed into `tokens`. A document's id is its index in `texts`."""

    def __init__(self, texts: Iterable[str], tokens: IndexTokens = "words") -> None:
        self.tokens = tokens
        tokenise = get_tokeniser(tokens)
        id_by_spelling: defaultdict[str, int] = defaultdict(count().__next__)
        spelling_ids = array("i")
        # An empty spelling ends each document, so that no phrase spans two documents.
        terminator_id = id_by_spelling[""]
        for text in texts:
            spelling_ids.extend(map(id_by_spelling.__getitem__, tokenise(text)))
            spelling_ids.append(terminator_id)
        # Filtering the distinct spellings is many times faster than filtering each token.
        self._id_by_term = {"": terminator_id}
        term_id_by_spelling = [
            self._id_by_term.setdefault(spelling.lower(), len(self._id_by_term))
            if not spelling or is_indexed(spelling)
            else -1
            for spelling in id_by_spelling
        ]
        term_ids = np.array(term_id_by_spelling, np.int32)[np.frombuffer(spelling_ids, np.int32)]
        self._term_ids = term_ids[term_ids >= 0]

        offsets = np.append(0, np.flatnonzero(self._term_ids == terminator_id) + 1)
        self.document_count = len(offsets) - 1
        self._document_ends = offsets[1:]
        shape = self.document_count, len(self._id_by_term)
        ones = np.ones(len(self._term_ids), np.float32)
        self._frequencies = sparse.csr_array((ones, self._term_ids, offsets), shape).tocsc()
        self._frequencies.sum_duplicates()
        lengths = np.diff(offsets) - 1
        self._non_empty_count = int(np.count_nonzero(lengths))
        mean_length = max(lengths.sum(), 1) / max(self._non_empty_count, 1)
        norms = _K1 * (1 - _B + _B * _quantise_lengths(lengths) / mean_length)
        self._length_norms = norms.astype(np.float32)
        self.match_phrase = lru_cache(_PHRASE_CACHE_SIZE)(self._match_phrase)

    @cached_property
    def _positions(self) -> Any:
        """A CSC matrix whose column for each term has the term's indices in `_term_ids`."""
        size = len(self._term_ids)
        data = np.ones(size, bool), self._term_ids, np.arange(size + 1, dtype=np.int32)
        return sparse.csr_array(data, (size, len(self._id_by_term))).tocsc()

    def _get_postings(self, term: str) -> tuple[Int32Array, Float32Array]:
        """Return the ids of the documents that contain `term`, and its frequency in each."""
        if (term_id := self._id_by_term.get(term)) is None:
            return NO_MATCHES
        span = slice(*self._frequencies.indptr[term_id : term_id + 2])
        return self._frequencies.indices[span], self._frequencies.data[span]

    def _compute_idf(self, document_frequency: int) -> float:
        return float(np.log((self._non_empty_count + 1) / (document_frequency + 0.5)))

    def _score(self, document_ids: NDArray[Any], frequencies: NDArray[Any], idf: float) -> Matches:
        scores = idf * frequencies / (frequencies + self._length_norms[document_ids])
        return Matches(document_ids, scores.astype(np.float32, copy=False))

    def _match_phrase(self, phrase: Phrase) -> Matches:
        """Score `phrase` by its own frequency and the sum of its terms' IDFs."""
        document_frequencies = [len(self._get_postings(term)[0]) for term in phrase]
        if not min(document_frequencies, default=0):
            return NO_MATCHES
        idf = sum(map(self._compute_idf, document_frequencies))
        if len(phrase) == 1:
            return self._score(*self._get_postings(phrase[0]), idf)
        term_ids = [self._id_by_term[term] for term in phrase]
        rarest_offset = int(np.argmin(document_frequencies))
        column = term_ids[rarest_offset]
        span = slice(*self._positions.indptr[column : column + 2])
        starts = self._positions.indices[span] - rarest_offset
        for offset, term_id in enumerate(term_ids):
            starts = starts[self._term_ids.take(starts + offset, mode="wrap") == term_id]
        document_ids = np.searchsorted(self._document_ends, starts, "right").astype(np.int32)
        return self._score(*np.unique(document_ids, return_counts=True), idf)

    def match_synonyms(self, boost_by_term: Mapping[str, float]) -> Matches:
        """Score the terms as one, with summed boosted frequencies and the lowest of their IDFs."""
        frequencies = np.zeros(self.document_count, np.float32)
        document_frequency = 0
        for term, boost in boost_by_term.items():
            document_ids, term_frequencies = self._get_postings(term)
            frequencies[document_ids] += boost * term_frequencies
            document_frequency = max(document_frequency, len(document_ids))
        document_ids = np.flatnonzero(frequencies > 0).astype(np.int32)
        idf = self._compute_idf(document_frequency)
        return self._score(document_ids, frequencies[document_ids], idf)
