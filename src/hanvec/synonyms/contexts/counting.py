"""Context counting: the positive pointwise mutual information (PPMI) of entries and contexts.

A context id is `token_id * relation_count + relation_id`, where each relation has one id for each
direction. A cell id is `entry_id * context_count + context_id`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array, iter_slices, release_mapped_pages
from hanvec.core.errors import InputError
from hanvec.core.progress import Progress
from hanvec.core.threads import map_threads
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.syntax import MAX_SENTENCE_LENGTH
from hanvec.numeric.sparse import SparseRows
from hanvec.parallel.executor import LocalExecutor
from hanvec.storage.writer import open_temporary_file
from hanvec.synonyms.contexts.external_sort import ExternalCounter, SortedRun, count_cells
from hanvec.synonyms.contexts.extractors import ContextExtractor
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.entries import Entries

TOKENS_PER_CHUNK = 1 << 20
# A PMI of exactly 0 can round to a small positive value, which must not be stored.
_MIN_PMI = 1e-9


class _CorpusChunk(NamedTuple):
    corpus: Corpus
    """The tokens to count, with a margin of one maximum sentence length on each side."""
    span: slice
    """The positions in `corpus` of the tokens to count."""


class _PpmiPartition(NamedTuple):
    """The cells with positive PMI in a range of rows, in row-major order."""

    row_lengths: Int64Array
    """One item for every entry; 0 outside the range."""
    context_ids: Int64Array
    values: Float32Array


def _iter_chunks(corpus: Corpus) -> Iterator[_CorpusChunk]:
    for span in iter_slices(len(corpus.ids), TOKENS_PER_CHUNK):
        start = max(0, span.start - MAX_SENTENCE_LENGTH)
        padded_corpus = corpus.slice_ids(slice(start, span.stop + MAX_SENTENCE_LENGTH))
        yield _CorpusChunk(padded_corpus, slice(span.start - start, span.stop - start))
        release_mapped_pages(corpus.ids)
        if corpus.syntax:
            release_mapped_pages(corpus.syntax.columns)


def _iter_occurrences(
    entries: Entries, extractor: ContextExtractor, span: slice
) -> Iterator[tuple[Int64Array, Int64Array]]:
    """Yield parallel arrays of entry ids (-1 for other tokens) and context ids within `span`."""
    token_ids = entries.corpus.ids
    relation_count = np.int64(len(extractor.templates))
    for sources, targets, relation_ids in extractor.extract_pairs(entries.corpus, span):
        directed_pairs = [(sources, targets), (targets, sources)]
        for direction, (word_positions, context_positions) in enumerate(directed_pairs):
            directed_ids = 2 * relation_ids + direction
            context_ids = token_ids[context_positions] * relation_count + directed_ids
            yield entries.get_entry_ids(word_positions).astype(np.int64), context_ids


def _count_chunk(
    entries: Entries, extractor: ContextExtractor, context_count: int, chunk: _CorpusChunk
) -> tuple[SortedRun, int]:
    """Return the cell counts of `chunk`, and its token count."""
    occurrences = _iter_occurrences(replace(entries, corpus=chunk.corpus), extractor, chunk.span)
    # Tokens without an entry share one extra row, because they count towards the context totals.
    cell_ids = [
        entry_ids % (len(entries) + 1) * context_count + context_ids
        for entry_ids, context_ids in occurrences
    ]
    return count_cells(np.concatenate(cell_ids)), chunk.span.stop - chunk.span.start


def _assemble_matrix(
    partitions: Iterable[_PpmiPartition], entries: Entries, templates: list[str]
) -> ContextMatrix:
    """Concatenate `partitions`, and drop the contexts that have no positive PMI."""
    tokens = entries.corpus.tokens
    context_count = len(tokens) * len(templates)
    row_lengths = np.zeros(len(entries), np.int64)
    is_used = np.zeros(context_count, bool)
    context_id_parts, value_parts = [], []
    for partition in partitions:
        row_lengths += partition.row_lengths
        is_used[partition.context_ids] = True
        context_id_parts.append(partition.context_ids.astype(np.min_scalar_type(context_count)))
        value_parts.append(partition.values)
    if not is_used.any():
        raise InputError(
            "no word has a context with positive mutual information; "
            "provide sentences or paragraphs, not one word per line"
        )

    column_by_context = (np.cumsum(is_used) - 1).astype(np.uint32)
    rows = SparseRows(
        np.concatenate([[0], np.cumsum(row_lengths)]).astype(np.uint64),
        np.concatenate([column_by_context[context_ids] for context_ids in context_id_parts]),
        np.concatenate(value_parts),
    )
    token_ids, relation_ids = np.divmod(np.flatnonzero(is_used), len(templates))
    used_token_ids, word_indices = np.unique(token_ids, return_inverse=True)
    words = [tokens[token_id] for token_id in used_token_ids.tolist()]
    labels = np.column_stack([relation_ids, word_indices])
    return ContextMatrix.from_rows(rows, labels, templates, words)


def count_contexts(
    entries: Entries,
    extractor: ContextExtractor,
    executor: LocalExecutor,
    temporary_directory: Path | None,
    progress: Progress,
) -> ContextMatrix:
    """Return the PPMI matrix of `entries` and the contexts that `extractor` finds.

    Counts are spilled to a file in `temporary_directory`, or in the system's if that is None.
    Raises InputError if no entry has a context with positive PMI.
    """
    corpus = entries.corpus
    relation_count = len(extractor.templates)
    context_count = len(corpus.tokens) * relation_count
    # Each job brings its own chunk, so the whole corpus need not be sent to a cluster's workers.
    entries_without_text = replace(entries, corpus=corpus.slice_ids(slice(0)))
    count_chunk = partial(_count_chunk, entries_without_text, extractor, context_count)

    progress.began(f"counting the contexts of {len(entries):,} words", len(corpus.ids))
    context_totals = np.zeros(context_count, np.int64)
    with open_temporary_file(temporary_directory) as file:
        counter = ExternalCounter(len(entries), context_count, file)
        for run, token_count in executor.map_threads(count_chunk, _iter_chunks(corpus)):
            np.add.at(context_totals, run.cell_ids % context_count, run.counts)
            extra_row_start = np.searchsorted(run.cell_ids, len(entries) * context_count)
            counter.add_run(SortedRun(run.cell_ids[:extra_row_start], run.counts[:extra_row_start]))
            progress.advanced(token_count)
        relation_totals = context_totals.reshape(-1, relation_count).sum(0)

        def compute_ppmi(cell_range: tuple[int, int]) -> _PpmiPartition:
            cell_ids, counts = counter.merge_partition(cell_range)
            entry_ids, context_ids = np.divmod(cell_ids, context_count)
            relation_ids = context_ids % relation_count
            first_entry_id = cell_range[0] // context_count
            entry_relation_ids = (entry_ids - first_entry_id) * relation_count + relation_ids
            expected_counts = (
                np.bincount(entry_relation_ids, counts)[entry_relation_ids]
                * context_totals[context_ids]
                / relation_totals[relation_ids]
            )
            pmi = np.log(counts / expected_counts)
            is_positive = pmi > _MIN_PMI
            return _PpmiPartition(
                np.bincount(entry_ids[is_positive], minlength=len(entries)),
                context_ids[is_positive],
                pmi[is_positive].astype(np.float32),
            )

        partitions = map_threads(compute_ppmi, counter.iter_partitions(), executor.thread_count)
        return _assemble_matrix(partitions, entries, extractor.templates)
