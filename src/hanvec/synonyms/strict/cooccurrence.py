"""Counts of entries that are adjacent or in one passage, and the topics of those passages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from hanvec.core.arrays import Float32Array, Int64Array, iter_slices, release_mapped_pages
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.numeric.linalg import centre_rows, compute_norms
from hanvec.numeric.sparse import SparseRows
from hanvec.synonyms.blend.pairs import compute_overlaps, select_top_k
from hanvec.synonyms.blend.tables import NamedColumns
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.synonyms.passages import assign_passage_ids
from hanvec.text.normalisation import find_han_characters

_TOKENS_PER_CHUNK = 1 << 21
_MAX_PASSAGE_LENGTH = 64
# Two terms are adjacent in spite of these, as in Midea/美的 and 甲状腺素(T4).
_SEPARATORS = frozenset("/()[]【】")
_TRANSLATIONS_PER_ENTRY = 3
_MIN_TRANSLATION_COUNT = 2


def _iter_spans(entries: Entries) -> Iterator[slice]:
    for span in iter_slices(len(entries.corpus.text_ids), _TOKENS_PER_CHUNK):
        yield span
        release_mapped_pages(entries.corpus.ids)


def _count_cells(rows: Any, columns: Any, shape: tuple[int, int]) -> Any:
    """Return a CSR array of how often each cell occurs in `rows` and `columns`."""
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


@dataclass(frozen=True, eq=False)
class Bigrams:
    """How often each entry directly precedes each other entry.

    It is also a CandidateMiner of the Latin and Chinese names that are written side by side.
    """

    counts: Any
    """A CSR array with a row for the first entry and a column for the second."""
    line_start_counts: Int64Array
    is_han: Any
    name: str = "translations"

    @classmethod
    def from_entries(cls, entries: Entries) -> Self:
        """Count the bigrams of `entries` in their corpus."""
        corpus, entry_count = entries.corpus, len(entries)
        is_separator = np.array([*(token in _SEPARATORS for token in corpus.tokens), False])
        counts = csr_array((entry_count, entry_count), dtype=np.float32)
        line_start_counts = np.zeros(entry_count, np.int64)
        previous_position = np.empty(0, np.int64)
        for span in _iter_spans(entries):
            positions = span.start + np.flatnonzero(~is_separator[corpus.ids[span]])
            positions = np.append(previous_position, positions)
            previous_position = positions[-1:]
            entry_ids = entries.get_entry_ids(positions)
            first_ids, second_ids = entry_ids[:-1], entry_ids[1:]
            is_bigram = (first_ids >= 0) & (second_ids >= 0)
            counts += _count_cells(first_ids[is_bigram], second_ids[is_bigram], counts.shape)
            starts_line = (corpus.ids[positions[:-1]] == LINE_END_ID) & (second_ids >= 0)
            line_start_counts += np.bincount(second_ids[starts_line], minlength=entry_count)
        is_han = np.array([bool(find_han_characters(word)) for word in entries.words])
        return cls(counts, line_start_counts, is_han)

    def find_pair_keys(self) -> Int64Array:
        """Return each entry without Han characters, with its most frequent Chinese neighbours."""
        cells = (self.counts + self.counts.T).tocoo()
        is_mixed = ~self.is_han[cells.row] & self.is_han[cells.col]
        is_mixed &= cells.data >= _MIN_TRANSLATION_COUNT
        pair_keys = pack_pair_keys(cells.row[is_mixed], cells.col[is_mixed])
        neighbour_ids, _ = select_top_k(
            len(self.is_han), pair_keys, cells.data[is_mixed], _TRANSLATIONS_PER_ENTRY
        )
        is_selected = (neighbour_ids >= 0) & ~self.is_han[:, None]
        return pack_pair_keys(np.nonzero(is_selected)[0], neighbour_ids[is_selected])

    def get_pair_counts(self, pair_keys: Int64Array) -> NamedColumns:
        """Return the columns "left_first" and "right_first" of `pair_keys`."""
        left_ids, right_ids = unpack_pair_keys(pair_keys)
        return {
            "left_first": self.counts[left_ids, right_ids],
            "right_first": self.counts[right_ids, left_ids],
        }

    def describe_entries(self, entry_counts: Int64Array) -> NamedColumns:
        """Return the columns of TERM_COLUMNS that mark a brand, or a fragment of a longer name."""
        return {
            "line_start_fraction": self.line_start_counts / entry_counts,
            "top_previous_fraction": self.counts.max(axis=0).toarray() / entry_counts,
            "top_next_fraction": self.counts.max(axis=1).toarray() / entry_counts,
        }


class PassageStatistics(NamedTuple):
    """Statistics of the passages: the lines of the corpus, split after every 64 tokens."""

    pair_counts: Float32Array
    """For each candidate pair, the number of passages that contain both entries."""
    topics: Float32Array
    """The table TOPICS."""
    term_columns: NamedColumns


def _build_incidence_matrix(entries: Entries, span: slice) -> Any:
    """Return a binary CSR array with a row for each entry and a column for each passage."""
    passage_ids = assign_passage_ids(entries.corpus.ids[span], _MAX_PASSAGE_LENGTH)
    entry_ids = entries.get_entry_ids(span)
    is_entry = entry_ids >= 0
    shape = len(entries), passage_ids[-1] + 1
    matrix = _count_cells(entry_ids[is_entry], passage_ids[is_entry], shape)
    matrix.data[:] = 1
    return matrix


def count_passages(
    entries: Entries, vectors: Float32Array, pair_keys: Int64Array
) -> PassageStatistics:
    """Return the passage statistics of `entries`, with their `vectors`, and of `pair_keys`."""
    inverse_frequencies = np.log(entries.corpus.counts.sum() / entries.counts, dtype=np.float32)
    weighted_vectors = vectors * inverse_frequencies[:, None]
    pair_ids = unpack_pair_keys(pair_keys)
    pair_counts = np.zeros(len(pair_keys), np.float32)
    topic_sums = np.zeros_like(vectors)
    passage_counts, length_sums = np.zeros((2, len(entries)), np.float32)
    for span in _iter_spans(entries):
        matrix = _build_incidence_matrix(entries, span)
        rows = SparseRows.from_csr(matrix)
        pair_counts += compute_overlaps(rows, rows, matrix.shape[1], *pair_ids)[:, 2]
        passage_vectors = matrix.T @ weighted_vectors
        scales = 1 / np.maximum(compute_norms(passage_vectors), 1)
        topic_sums += matrix @ (passage_vectors * scales[:, None])
        topic_sums -= weighted_vectors * (matrix @ scales)[:, None]  # the entry's own contribution
        passage_counts += matrix.sum(1)
        length_sums += matrix @ matrix.sum(0)
    divisors = np.maximum(passage_counts, 1)
    term_columns = {
        "passages_per_occurrence": passage_counts / entries.counts,
        "passage_length": length_sums / divisors,
        "topic_concentration": compute_norms(topic_sums) / divisors,
    }
    return PassageStatistics(pair_counts, centre_rows(topic_sums), term_columns)
