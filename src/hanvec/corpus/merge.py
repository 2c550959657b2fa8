"""Merging tokenised chunks and prepared corpora into one memory-mapped corpus."""

import hashlib
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int32Array, iter_row_chunks
from hanvec.core.errors import InputError
from hanvec.core.progress import Progress
from hanvec.corpus.chunks import TokenisedChunk
from hanvec.corpus.corpus import LINE_END_ID, Corpus
from hanvec.corpus.spelling_ids import SpellingEncoder
from hanvec.corpus.syntax import SYNTAX_COLUMN_COUNT, SyntaxWriter
from hanvec.corpus.tokenisation import LINE_END
from hanvec.corpus.vocabulary import WHITESPACE_ID, sort_vocabulary
from hanvec.storage.arrays import pack_strings, unpack_strings
from hanvec.storage.writer import open_temporary_file
from hanvec.text.normalisation import find_han_characters
from hanvec.text.rules import TokenRules

_ID_BYTES = np.dtype(np.int32).itemsize
_SYNTAX_ROW_BYTES = SYNTAX_COLUMN_COUNT * np.dtype(np.int16).itemsize
_REMAP_BATCH_SIZE = 1 << 20
_INITIAL_VOCABULARY_CAPACITY = 1 << 16


class EmptyCorpusError(InputError):
    """The input has no Chinese text."""


def _read_batch(file: IO[bytes], first_row: int, row_bytes: int) -> NDArray[np.void]:
    """Return up to _REMAP_BATCH_SIZE rows of `file` from `first_row`, one array item per row."""
    file.seek(first_row * row_bytes)
    return np.frombuffer(file.read(row_bytes * _REMAP_BATCH_SIZE), f"V{row_bytes}")


def _write_batch(file: IO[bytes], first_row: int, rows: NDArray[Any]) -> None:
    file.seek(first_row * rows.itemsize)
    file.write(rows.tobytes())


def _remap_ids(
    id_file: IO[bytes],
    syntax_file: IO[bytes] | None,
    token_id_by_spelling_id: Int32Array,
    digest: "hashlib._Hash",
) -> None:
    """Replace the spelling ids in `id_file` with token ids, in place, and add those to `digest`.

    Whitespace tokens and empty lines are removed, and so are their rows of `syntax_file`.
    """
    read_count = 0
    written_count = 0
    previous_id = LINE_END_ID
    while len(batch := _read_batch(id_file, read_count, _ID_BYTES)):
        ids = token_id_by_spelling_id[batch.view(np.int32)]
        kept_indices = np.flatnonzero(ids != WHITESPACE_ID)
        is_line_end = np.append(previous_id, ids[kept_indices]) == LINE_END_ID
        if len(kept_indices):
            previous_id = ids[kept_indices[-1]]
        is_empty_line = is_line_end[1:] & is_line_end[:-1]
        kept_indices = kept_indices[~is_empty_line]

        kept_ids = ids[kept_indices]
        digest.update(kept_ids.data)
        _write_batch(id_file, written_count, kept_ids)
        if syntax_file:
            syntax_rows = _read_batch(syntax_file, read_count, _SYNTAX_ROW_BYTES)
            _write_batch(syntax_file, written_count, syntax_rows[kept_indices])
        read_count += len(ids)
        written_count += len(kept_ids)
    id_file.truncate(written_count * _ID_BYTES)
    if syntax_file:
        syntax_file.truncate(written_count * _SYNTAX_ROW_BYTES)


def _preload_discovery() -> None:
    """Load Numba and the segmenter's dictionary while the workers tokenise the next chunks."""
    import_module("hanvec.corpus.terms.discovery")
    import_module("rjieba")


def _iter_spelling_ids(
    chunk: TokenisedChunk | Corpus, encoder: SpellingEncoder
) -> Iterator[Int32Array]:
    """Yield the text of `chunk` as batches of spelling ids."""
    if isinstance(chunk, TokenisedChunk):
        yield encoder.encode_delimited_text(chunk.text)
        return
    # LINE_END_ID is -1, so it indexes the LINE_END that is appended to the tokens.
    spelling_ids = encoder.encode_tokens([*chunk.tokens, LINE_END])
    for token_ids in iter_row_chunks(chunk.ids):
        yield spelling_ids[token_ids]


def merge_chunks(
    chunks: Iterable[TokenisedChunk | Corpus],
    source_name: str,
    rules: TokenRules,
    temporary_directory: Path | None,
    progress: Progress,
    *,
    discover: bool,
    thread_count: int,
) -> Corpus:
    """Concatenate `chunks` into a corpus that is backed by files in `temporary_directory`.

    The result does not depend on the chunk boundaries. Spellings and terms are merged according to
    `rules`, and `discover` adds the terms found in the raw text. Annotations are kept only if every
    chunk has them. Raises EmptyCorpusError, which names `source_name`, if the text is empty or
    contains no Chinese.
    """
    encoder = SpellingEncoder()
    id_by_spelling = encoder.id_by_spelling
    spelling_counts = np.zeros(_INITIAL_VOCABULARY_CAPACITY, np.int64)
    forms: set[str] = set()
    is_fully_annotated = True
    length = 0
    raw_ranges: list[range] = []
    with (
        open_temporary_file(temporary_directory) as id_file,
        open_temporary_file(temporary_directory) as merged_file,
        open_temporary_file(temporary_directory) as syntax_file,
    ):
        syntax_writer = SyntaxWriter(syntax_file)
        for chunk in chunks:
            chunk_start = length
            for spelling_ids in _iter_spelling_ids(chunk, encoder):
                if len(id_by_spelling) > len(spelling_counts):
                    spelling_counts = np.pad(spelling_counts, (0, len(id_by_spelling)))
                id_file.write(spelling_ids.data)
                np.add.at(spelling_counts, spelling_ids, 1)
                progress.read(len(spelling_ids))
                length += len(spelling_ids)
            if isinstance(chunk, TokenisedChunk) and chunk.is_raw:
                if discover and not raw_ranges:
                    _preload_discovery()
                continues_range = raw_ranges and raw_ranges[-1].stop == chunk_start
                start = raw_ranges.pop().start if continues_range else chunk_start
                raw_ranges.append(range(start, length))
            forms.update(chunk.forms)
            if chunk.syntax is None:
                is_fully_annotated = False
            elif is_fully_annotated:
                syntax_writer.append_chunk(chunk.syntax)
        del encoder
        if not any(map(str.strip, id_by_spelling)):
            raise EmptyCorpusError(f"{source_name} is empty")
        if not any(map(find_han_characters, id_by_spelling)):
            raise EmptyCorpusError(f"{source_name} has no Chinese text")

        term_scores: dict[str, float] = {}
        part_context_length = 0
        if raw_ranges and (discover or rules.discovered_terms):
            # Imported here because it loads Numba.
            from hanvec.corpus.terms.discovery import SpelledText, merge_terms

            text = SpelledText(id_file, length, raw_ranges, id_by_spelling)
            spelling_counts, term_scores, part_context_length = merge_terms(
                text, rules, merged_file, discover=discover, thread_count=thread_count
            )
            rules = rules.merge_with(
                TokenRules(rules.normalisation, discovered_terms=tuple(term_scores))
            )
            id_file.truncate(0)
            id_file = merged_file

        tokens, counts, token_id_by_spelling_id = sort_vocabulary(
            id_by_spelling, spelling_counts[: len(id_by_spelling)], rules.normalisation
        )
        # The token strings are scattered over many allocator arenas. Freeing them all and then
        # recreating them lets the process release that memory.
        packed_tokens = pack_strings(tokens)
        del tokens, chunk, spelling_counts
        id_by_spelling.clear()
        tokens = unpack_strings(packed_tokens)

        digest = hashlib.sha256(packed_tokens.data)
        _remap_ids(
            id_file, syntax_file if is_fully_annotated else None, token_id_by_spelling_id, digest
        )
        id_file.flush()
        ids = np.asarray(np.memmap(id_file, np.int32, "r"))
        syntax = syntax_writer.build_syntax() if is_fully_annotated else None
    return Corpus(
        tokens,
        counts,
        ids,
        tuple(sorted(forms)),
        rules,
        digest.hexdigest(),
        syntax,
        term_scores,
        part_context_length,
    )
