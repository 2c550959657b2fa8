"""Extra contexts for the words that merging leaves with too few occurrences.

If 结肠炎 occurs mostly inside 溃疡性结肠炎, merging the longer term removes its training examples.
The text itself keeps each term whole. For such a part, the corpus gets extra lines: the context
windows of some occurrences of the longer term, with the part as a token of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import combinations, islice, zip_longest
from typing import NamedTuple

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array
from hanvec.corpus.terms.atoms import AtomTable
from hanvec.corpus.terms.matching import TermMerger
from hanvec.text.normalisation import has_letter

MIN_PART_COUNT = 20
"""A part is restored to this many occurrences, or to all that it had if those were fewer."""
_WINDOW_RADIUS = 4


class _Occurrence(NamedTuple):
    """A part's position in one spelling of a longer term, as a range of the term's atoms."""

    term_id: int
    start: int
    stop: int


class _Window(NamedTuple):
    """The spelling ids on either side of a token, within its line."""

    left: list[int]
    right: list[int]


def _find_starved_parts(
    terms: Container[str], merger: TermMerger, atom_table: AtomTable, spelling_counts: Int64Array
) -> Iterator[tuple[int, list[_Occurrence]]]:
    """Yield the deficit of each part with under MIN_PART_COUNT tokens, and where else it occurs.

    A part is a shorter term, or an atom of several characters.
    """
    key_ids = atom_table.key_id_by_atom
    key_counts = np.bincount(key_ids, spelling_counts[: len(key_ids)], len(atom_table.keys))
    token_counts = Counter(dict(zip(atom_table.keys, key_counts.astype(int).tolist(), strict=True)))
    key_by_atom = [atom_table.keys[key_id] for key_id in key_ids.tolist()]
    occurrences_by_part = defaultdict(list)
    for term_id, atom_ids in merger.atoms_by_spelling_id.items():
        keys = [key_by_atom[atom_id] for atom_id in atom_ids]
        term = "".join(keys)
        if term not in terms:
            continue
        is_counted_as_atom = term_id < len(key_ids) and key_ids[term_id]
        if not is_counted_as_atom:
            token_counts[term] += int(spelling_counts[term_id])
        for start, stop in combinations(range(len(keys) + 1), 2):
            part = "".join(keys[start:stop])
            if token_counts.get(part, 0) >= MIN_PART_COUNT or part == term:
                continue
            if len(part) > 1 and has_letter(part) if stop == start + 1 else part in terms:
                occurrences_by_part[part].append(_Occurrence(term_id, start, stop))
    for part, occurrences in occurrences_by_part.items():
        if token_counts[part] < MIN_PART_COUNT:
            yield MIN_PART_COUNT - token_counts[part], occurrences


def _collect_windows(
    batches: Iterable[Int32Array], max_window_counts: Int64Array, line_end_id: int
) -> dict[int, list[_Window]]:
    """Return the windows of the first `max_window_counts[i]` occurrences of each spelling id i."""
    remaining_counts = max_window_counts.copy()
    windows_by_id = defaultdict(list)
    offsets = np.arange(2 * _WINDOW_RADIUS + 1)
    for batch in batches:
        positions = np.flatnonzero((remaining_counts > 0).take(batch))
        positions = positions[np.argsort(batch[positions], stable=True)]
        ids = batch[positions]
        ranks = np.arange(len(ids)) - np.searchsorted(ids, ids)
        positions = positions[ranks < remaining_counts[ids]]
        np.subtract.at(remaining_counts, batch[positions], 1)
        padded_batch = np.pad(batch, _WINDOW_RADIUS, constant_values=line_end_id)
        for window in padded_batch[positions[:, None] + offsets].tolist():
            reversed_left = [*window[_WINDOW_RADIUS - 1 :: -1], line_end_id]
            right = [*window[_WINDOW_RADIUS + 1 :], line_end_id]
            left = reversed_left[: reversed_left.index(line_end_id)][::-1]
            windows_by_id[window[_WINDOW_RADIUS]].append(
                _Window(left, right[: right.index(line_end_id)])
            )
    return windows_by_id


def build_part_contexts(
    batches: Iterable[Int32Array],
    spelling_counts: Int64Array,
    terms: Container[str],
    merger: TermMerger,
    atom_table: AtomTable,
    line_end_id: int,
) -> Int32Array:
    """Return the extra lines for the merged text `batches`, as spelling ids.

    `spelling_counts` are the counts in that text, and `merger` is what merged `terms` in it.
    """
    starved_parts = list(_find_starved_parts(terms, merger, atom_table, spelling_counts))
    max_window_counts = np.zeros(len(spelling_counts), np.int64)
    for deficit, occurrences in starved_parts:
        for occurrence in occurrences:
            max_window_counts[occurrence.term_id] = max(
                max_window_counts[occurrence.term_id], deficit
            )
    windows_by_id = _collect_windows(batches, max_window_counts, line_end_id)

    def iter_lines(occurrence: _Occurrence) -> Iterator[list[int]]:
        atom_ids = merger.atoms_by_spelling_id[occurrence.term_id]
        part_id = merger.register_spelling(atom_ids[occurrence.start : occurrence.stop])
        tokens = [*atom_ids[: occurrence.start], part_id, *atom_ids[occurrence.stop :]]
        for window in windows_by_id[occurrence.term_id]:
            yield [*window.left, *tokens, *window.right, line_end_id]

    text: list[int] = []
    for deficit, occurrences in starved_parts:
        # The longer terms take turns, so that the part gets varied contexts.
        rounds = zip_longest(*map(iter_lines, occurrences))
        for line in islice((line for lines in rounds for line in lines if line), deficit):
            text += line
    return np.array(text, np.int32)
