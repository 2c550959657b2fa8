"""Converting each kind of corpus input into chunks of text.

A fragment is a string that starts and ends at arbitrary offsets of the input. A chunk ends at a
line or word boundary, so it can be tokenised independently.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from typing import Literal, NamedTuple, cast

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.corpus.conllu import align_to_sentences
from hanvec.corpus.layouts.detection import (
    detect_format,
    extract_text,
    get_declared_form,
    terminate_lines,
)
from hanvec.corpus.layouts.records import Source, remove_undecodable_lines
from hanvec.corpus.layouts.tables import iter_workbook_texts
from hanvec.corpus.line_forms import LineForm, detect_form
from hanvec.corpus.options import ReadOptions
from hanvec.corpus.paths import are_paths
from hanvec.text.reader import open_input_file
from hanvec.text.skip_report import SkipReport

CorpusInput = PathLike | Iterable[PathLike] | Iterable[str] | Iterable[Sequence[str]]
"""Files and directories, or sentences, or lists of tokens."""
Sentence = str | Sequence[str]
"""A string, or a list of tokens."""

CHUNK_CHARS = 1 << 18

_PREFIX_CHARS = 1 << 16
_INSPECTED_ITEM_COUNT = 100
_UP_TO_LAST_WORD_BOUNDARY = re.compile(r".*\s|.*[。！？，]|.*/", re.DOTALL)


class TextChunk(NamedTuple):
    """A part of the input that can be tokenised independently of the rest."""

    text: str
    form: LineForm | Literal["conllu"]
    is_form_detected: bool = False
    """If true, `form` is that of most of the text, and some lines may have another."""
    source_name: str = ""
    """With `first_line_number`, the location for error messages. Set only for CoNLL-U."""
    first_line_number: int = 1


def resolve_corpus_input(corpus_input: CorpusInput) -> tuple[list[PathLike], Iterable[Sentence]]:
    """Return the paths in `corpus_input`, and its sentences. One of the two is empty.

    Raises InputError if `corpus_input` is not iterable, or iterating it would yield only keys.
    """
    if isinstance(corpus_input, str | os.PathLike):
        return [corpus_input], []
    # A DataFrame iterates over its column names.
    is_table = isinstance(corpus_input, Mapping) or hasattr(corpus_input, "columns")
    is_iterable = isinstance(corpus_input, Iterable) or hasattr(corpus_input, "__getitem__")
    if is_table or isinstance(corpus_input, bytes) or not is_iterable:
        raise InputError(
            "corpus must be paths, sentences or token lists, not a "
            f"{type(corpus_input).__name__}; pass the values or the column with the text"
        )
    # Only the first items are inspected, so that an iterator of sentences is streamed.
    iterator = iter(cast(Iterable[object], corpus_input))
    first_items = list(islice(iterator, _INSPECTED_ITEM_COUNT))
    items = chain(first_items, iterator)
    if not are_paths(first_items):
        return [], cast(Iterable[Sentence], items)
    paths = list(items)
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"corpus has paths, so each item must be one, not {path!r:.40}")
    return cast(list[PathLike], paths), []


def _find_chunk_end(text: str) -> int:
    """Return the offset after the last newline of `text`, or else after its last word boundary."""
    last_newline = text.rfind("\n")
    if last_newline >= 0:
        return last_newline + 1
    match = _UP_TO_LAST_WORD_BOUNDARY.match(text)
    return match.end() if match else len(text)


def _limit_length(fragments: Iterable[str]) -> Iterator[str]:
    """Yield `fragments`, with those that are much longer than CHUNK_CHARS divided."""
    for fragment in fragments:
        if len(fragment) <= 2 * CHUNK_CHARS:
            yield fragment
        else:
            for start in range(0, len(fragment), CHUNK_CHARS):
                yield fragment[start : start + CHUNK_CHARS]


def _group_into_chunks(fragments: Iterable[str], form: LineForm | None) -> Iterator[TextChunk]:
    """Regroup `fragments` into chunks of about CHUNK_CHARS characters.

    If `form` is None, it is detected for each chunk.
    """
    buffer: list[str] = []
    buffered_char_count = 0
    chunk_form = None
    for fragment in _limit_length(fragments):
        buffer.append(fragment)
        buffered_char_count += len(fragment)
        if buffered_char_count >= CHUNK_CHARS:
            text = "".join(buffer)
            chunk_end = _find_chunk_end(text)
            chunk_form = form or detect_form(text, chunk_form)
            yield TextChunk(text[:chunk_end], chunk_form, form is None)
            buffer = [text[chunk_end:]]
            buffered_char_count = len(text) - chunk_end
    text = "".join(buffer)
    # After an earlier chunk, even a blank remainder is yielded, to terminate the last line.
    if chunk_form or text.strip():
        yield TextChunk(text + "\n", form or detect_form(text, chunk_form), form is None)


def _extract_chunks(
    fragments: Iterator[str], source: Source, options: ReadOptions, *, is_file: bool
) -> Iterator[TextChunk]:
    """Detect the layout of `fragments`, and yield the text that it contains."""
    first_fragments = []
    char_count = 0
    while char_count < _PREFIX_CHARS and (fragment := next(fragments, None)) is not None:
        first_fragments.append(fragment)
        char_count += len(fragment)
    prefix = "".join(first_fragments)
    fragments = chain(first_fragments, fragments)
    file_format = detect_format(prefix, options.input, source)
    if file_format == "conllu":
        # Skipping a word would shift the heads of its sentence.
        fragments = remove_undecodable_lines(fragments, Source(source.name, (), SkipReport()))
        for text, first_line_number in align_to_sentences(fragments, source.name):
            yield TextChunk(text, "conllu", False, source.name, first_line_number)
        return
    form = get_declared_form(options.input)
    yield from _group_into_chunks(
        *extract_text(fragments, prefix, file_format, form, source, may_be_wrapped=is_file)
    )


def iter_file_chunks(
    path: PathLike, options: ReadOptions, report: SkipReport
) -> Iterator[TextChunk]:
    """Yield the text of the file at `path` in chunks, and add all else to `report`.

    Raises UnsupportedFileError, before any chunk, if the file's format cannot be read.
    """
    with open_input_file(path) as file:
        source = Source(file.name, options.field, report)
        if file.is_workbook:
            fragments = terminate_lines(iter_workbook_texts(file.stream, source))
            yield from _group_into_chunks(fragments, get_declared_form(options.input))
        else:
            fragments = file.iter_text(options.encoding, CHUNK_CHARS, report)
            yield from _extract_chunks(fragments, source, options, is_file=True)


def _join_tokens(sentence: object) -> str:
    """Return the tokens of `sentence` joined by spaces, with _ for whitespace inside a token."""
    try:
        if not isinstance(sentence, Mapping):
            return " ".join(["_".join(str.split(token)) for token in cast(Iterable[str], sentence)])
    except TypeError:
        pass
    remedy = "; pass its value that contains the text" if isinstance(sentence, Mapping) else ""
    raise InputError(
        f"a sentence must be a string or a list of strings, not {sentence!r:.40}{remedy}"
    )


def iter_sentence_chunks(
    sentences: Iterable[Sentence], options: ReadOptions, report: SkipReport
) -> Iterator[TextChunk]:
    """Yield the text of `sentences` in chunks, and add all else to `report`.

    Strings are read like the lines of a file, and token lists keep their segmentation.
    """
    for are_strings, group in groupby(sentences, lambda sentence: isinstance(sentence, str)):
        if are_strings:
            source = Source("the corpus", options.field, report)
            fragments = terminate_lines(cast(Iterator[str], group))
            yield from _extract_chunks(fragments, source, options, is_file=False)
        else:
            form: LineForm = "tagged" if options.input == "tagged" else "segmented"
            yield from _group_into_chunks(terminate_lines(map(_join_tokens, group)), form)
