"""The term discovery step, which rewrites a corpus's file of spelling ids.

It runs on the encoded text, so the input is read and segmented only once, and the result does not
depend on how the text was divided among workers.
"""

import logging
from collections.abc import Iterator, MutableMapping, Sequence
from typing import IO, NamedTuple

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array
from hanvec.corpus.terms.atoms import AtomTable
from hanvec.corpus.terms.features import Candidates, find_candidates
from hanvec.corpus.terms.matching import TermMerger
from hanvec.corpus.terms.parts import build_part_contexts
from hanvec.corpus.terms.scoring import select_terms
from hanvec.corpus.tokenisation import LINE_END
from hanvec.text.normalisation import canonicalise_words
from hanvec.text.rules import TokenRules

MAX_SAMPLE_TOKENS = 1 << 24
"""The statistics of a longer text come from a sample of this size, which bounds time and memory."""
_SAMPLE_BLOCK_TOKENS = 1 << 14
_BATCH_TOKENS = 1 << 20
_ID_BYTES = np.dtype(np.int32).itemsize


class SpelledText(NamedTuple):
    """A text as int32 spelling ids in a file, with its whitespace tokens."""

    file: IO[bytes]
    length: int
    raw_ranges: Sequence[range]
    """The disjoint, ascending ranges of positions that the segmenter tokenised."""
    id_by_spelling: MutableMapping[str, int]
    """It assigns the next id to a new spelling."""


class MergeResult(NamedTuple):
    """The outcome of `merge_terms`."""

    spelling_counts: Int64Array
    score_by_term: dict[str, float]
    """The newly discovered terms, in canonical form and descending order of score."""
    part_context_length: int
    """The number of appended ids, excluding whitespace other than line ends."""


def _read_ids(file: IO[bytes], start: int, stop: int) -> Int32Array:
    ids = np.empty(stop - start, np.int32)
    file.seek(start * _ID_BYTES)
    file.readinto(ids)  # type: ignore[attr-defined]
    return ids


def _iter_batches(file: IO[bytes], positions: range, line_end_id: int) -> Iterator[Int32Array]:
    """Yield the ids at `positions` in batches that end with a line, unless the line is too long."""
    start = positions.start
    while start < positions.stop:
        batch = _read_ids(file, start, min(start + _BATCH_TOKENS, positions.stop))
        if start + len(batch) < positions.stop:
            batch = batch[: len(batch) - np.argmax(batch[::-1] == line_end_id)]
        start += len(batch)
        yield batch


def _sample_keys(text: SpelledText, atom_table: AtomTable) -> Int32Array:
    """Return the key ids of the raw text, or of evenly spaced blocks of it, between line ends."""
    blocks = list(text.raw_ranges)
    if sum(map(len, blocks)) > MAX_SAMPLE_TOKENS:
        blocks = [
            positions[start : start + _SAMPLE_BLOCK_TOKENS]
            for positions in blocks
            for start in range(0, len(positions), _SAMPLE_BLOCK_TOKENS)
        ]
        # The blocks are short if raw lines alternate with segmented ones.
        block_length = min(_SAMPLE_BLOCK_TOKENS, 2 * sum(map(len, blocks)) // len(blocks))
        indices = np.linspace(0, len(blocks) - 1, MAX_SAMPLE_TOKENS // block_length)
        blocks = [blocks[index] for index in np.unique(indices.astype(int))]
    line_end = np.zeros(1, np.int32)
    pieces = [line_end]
    for block in blocks:
        for batch in _iter_batches(text.file, block, text.id_by_spelling[LINE_END]):
            pieces.append(atom_table.key_id_by_atom[atom_table.expand_tokens(batch)[0]])
        pieces.append(line_end)
    return np.concatenate(pieces)


def find_text_candidates(text: SpelledText, atom_table: AtomTable) -> Candidates:
    """Return the candidate terms of the raw part of `text`, whose atoms are in `atom_table`."""
    return find_candidates(_sample_keys(text, atom_table), atom_table.keys)


def _add_counts(counts: Int64Array, ids: Int32Array, spelling_count: int) -> Int64Array:
    new_counts = np.bincount(ids, minlength=spelling_count)
    new_counts[: len(counts)] += counts
    return new_counts


def _iter_merged_batches(
    text: SpelledText, merger: TermMerger, thread_count: int
) -> Iterator[Int32Array]:
    """Yield all of `text`, with the terms merged in its raw ranges."""
    line_end_id = text.id_by_spelling[LINE_END]
    position = 0
    for raw_range in [*text.raw_ranges, range(text.length, text.length)]:
        yield from _iter_batches(text.file, range(position, raw_range.start), line_end_id)
        yield from merger.merge_terms(
            _iter_batches(text.file, raw_range, line_end_id), thread_count
        )
        position = raw_range.stop


def merge_terms(
    text: SpelledText,
    rules: TokenRules,
    output_file: IO[bytes],
    *,
    discover: bool,
    thread_count: int,
) -> MergeResult:
    """Write `text` to `output_file` with each term as one token, followed by the part contexts.

    The terms are those that `rules` already has and, if `discover` is true, those found in `text`.
    """
    id_by_spelling = text.id_by_spelling
    line_end_id = id_by_spelling[LINE_END]
    atom_table = AtomTable.from_spellings(id_by_spelling, rules.dictionary, rules.normalisation)
    score_by_term = select_terms(find_text_candidates(text, atom_table)) if discover else {}
    terms = {*rules.discovered_terms, *score_by_term}
    for split_word in canonicalise_words(rules.dictionary.split_words, rules.normalisation):
        terms.discard(split_word)
        score_by_term.pop(split_word, None)

    merger = TermMerger(sorted(terms), atom_table, id_by_spelling)
    spelling_counts = np.zeros(0, np.int64)
    for batch in _iter_merged_batches(text, merger, thread_count):
        output_file.write(batch.data)
        spelling_counts = _add_counts(spelling_counts, batch, len(id_by_spelling))

    merged_length = int(spelling_counts.sum())
    merged_batches = _iter_batches(output_file, range(merged_length), line_end_id)
    part_contexts = build_part_contexts(
        merged_batches, spelling_counts, terms, merger, atom_table, line_end_id
    )
    output_file.seek(merged_length * _ID_BYTES)
    output_file.write(part_contexts.data)
    spelling_counts = _add_counts(spelling_counts, part_contexts, len(id_by_spelling))
    is_space = np.array(
        [spelling != LINE_END and spelling.isspace() for spelling in id_by_spelling]
    )
    if discover:
        logging.getLogger(__name__).info(f"terms       {len(score_by_term):,} discovered")
    return MergeResult(
        spelling_counts, score_by_term, int(np.count_nonzero(~is_space[part_contexts]))
    )
