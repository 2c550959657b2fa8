"""Extraction of the example sentences and the statements of aliases from a corpus."""

import re
from collections.abc import Iterator

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array, iter_slices, release_mapped_pages
from hanvec.corpus.corpus import Corpus
from hanvec.numeric.jit import kernel
from hanvec.synonyms.candidates.statements import StatementMiner
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.examples import EXAMPLES_PER_ENTRY, Sentences
from hanvec.synonyms.strict.tables import ALIAS_STATEMENTS

_MAX_TOKENS_BEFORE = 14
_MAX_TOKENS_AFTER = 22
_SENTENCE_ENDS = frozenset("。!?;")
_TOKENS_PER_CHUNK = 1 << 20
_SENTENCES_PER_BATCH = 1 << 13
# The corpus has no spaces, so one is restored between two Latin words or numbers.
_REDUNDANT_SPACE_PATTERN = re.compile(" (?:(?![0-9A-Za-z])|(?<![0-9A-Za-z] ))")


@kernel
def _record_occurrences(
    entry_ids: Int32Array, start: int, intervals: Int64Array, counts: Int64Array, output: Int64Array
) -> None:
    """Write the position of every `intervals[entry]`th occurrence to the entry's `output` row."""
    for offset in range(len(entry_ids)):
        entry_id = entry_ids[offset]
        if entry_id < 0:
            continue
        column = counts[entry_id] // intervals[entry_id]
        if column < output.shape[1] and output[entry_id, column] < 0:
            output[entry_id, column] = start + offset
        counts[entry_id] += 1


def _select_example_positions(entries: Entries) -> Int64Array:
    """Return positions of each entry that are spread over the corpus, padded with -1."""
    positions = np.full((len(entries), EXAMPLES_PER_ENTRY), -1)
    intervals = np.maximum(entries.counts // (EXAMPLES_PER_ENTRY + 1), 1)
    counts = np.zeros(len(entries), np.int64)
    for span in iter_slices(len(entries.corpus.text_ids), _TOKENS_PER_CHUNK):
        _record_occurrences(entries.get_entry_ids(span), span.start, intervals, counts, positions)
        release_mapped_pages(entries.corpus.ids)
    return positions


def _iter_sentences(corpus: Corpus, positions: Int64Array) -> Iterator[str]:
    """Yield the sentence around each of `positions`, cut off at a maximum length."""
    tokens = np.array([*corpus.tokens, ""], object)
    is_end = np.array([*(token in _SENTENCE_ENDS for token in corpus.tokens), True])
    window = np.arange(-_MAX_TOKENS_BEFORE, _MAX_TOKENS_AFTER + 1)
    for batch in iter_slices(len(positions), _SENTENCES_PER_BATCH):
        # The last id is a line end, which thus also stands for the positions outside the corpus.
        token_ids = corpus.ids[(positions[batch, None] + window).clip(-1, len(corpus.ids) - 1)]
        preceding_end_counts = np.cumsum(is_end[token_ids], axis=1) - is_end[token_ids]
        token_ids[preceding_end_counts != preceding_end_counts[:, [_MAX_TOKENS_BEFORE]]] = -1
        for row in tokens[token_ids].tolist():
            yield _REDUNDANT_SPACE_PATTERN.sub("", " ".join(filter(None, row)))
        release_mapped_pages(corpus.ids)


def extract_sentences(entries: Entries, statements: StatementMiner) -> Sentences:
    """Return examples of `entries`, and for each stated alias its most explicit statement."""
    example_positions = _select_example_positions(entries)
    rows = np.flatnonzero(statements.statement_ids < len(ALIAS_STATEMENTS))
    rows = rows[np.argsort(statements.statement_ids[rows], kind="stable")]
    statement_keys, first_rows = np.unique(statements.pair_keys[rows], return_index=True)
    statement_positions = statements.positions[rows[first_rows]]
    positions = np.union1d(example_positions[example_positions >= 0], statement_positions)
    encoded_sentences = [text.encode() for text in _iter_sentences(entries.corpus, positions)]
    example_ids = np.where(example_positions < 0, -1, np.searchsorted(positions, example_positions))
    return Sentences(
        text=np.frombuffer(b"".join(encoded_sentences), np.uint8),
        offsets=np.cumsum([0, *map(len, encoded_sentences)]),
        example_ids=example_ids.astype(np.int32),
        statement_keys=statement_keys,
        statement_ids=np.searchsorted(positions, statement_positions).astype(np.int32),
    )
