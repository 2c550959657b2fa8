"""Selecting the layout of an input, and extracting its text with that layout's reader."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from hanvec.core.types import InputFormat
from hanvec.core.warnings import warn_caller
from hanvec.corpus.conllu import is_conllu
from hanvec.corpus.layouts.csv_records import has_csv_cells, has_csv_header, iter_csv_texts
from hanvec.corpus.layouts.json_records import is_json, iter_json_texts
from hanvec.corpus.layouts.line_markers import (
    WIKIEXTRACTOR_PREFIX,
    detect_line_markers,
    remove_line_markers,
    remove_wikiextractor_tags,
)
from hanvec.corpus.layouts.records import Source, remove_undecodable_lines
from hanvec.corpus.layouts.vertical import (
    VerticalLayout,
    detect_vertical_layout,
    iter_vertical_sentences,
)
from hanvec.corpus.layouts.wrapped import detect_wrapped_layout, iter_unwrapped_fragments
from hanvec.corpus.layouts.xml_records import has_xml_records, iter_xml_texts
from hanvec.corpus.line_forms import LineForm, detect_form
from hanvec.text.reader import UnsupportedFileError

# Group 1 is the extension that precedes any compression suffix and URL query.
_FILE_EXTENSION = re.compile(r"\.([\w-]+?)(\.(gz|bz2|xz|zst))?(\?[^/]*)?$", re.IGNORECASE)
_FORMAT_BY_EXTENSION: dict[str, InputFormat] = {
    "conll": "conllu",
    "conllu": "conllu",
    "conll-u": "conllu",
    "json": "jsonl",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "csv": "csv",
    "tsv": "csv",
}
_RECORD_READER_BY_FORMAT = {"jsonl": iter_json_texts, "csv": iter_csv_texts, "xml": iter_xml_texts}
_LINE_FORMS = ("raw", "segmented", "slashed", "tagged")
_DOCUMENT_PREFIX = re.compile(r"\s*<(\?xml|!doctype html|html|mediawiki)\b", re.IGNORECASE)


class ExtractedText(NamedTuple):
    """The text of an input, without the structure of its layout."""

    fragments: Iterable[str]
    form: LineForm | None
    """None if the form of each line is to be detected."""


def get_declared_form(input_format: InputFormat | None) -> LineForm | None:
    """Return `input_format` if it is the form of a line, and otherwise None."""
    return cast(LineForm, input_format) if input_format in _LINE_FORMS else None


def terminate_lines(texts: Iterable[str]) -> Iterator[str]:
    """Yield each of `texts` with "\\n" as its line separator, and with one at its end."""
    for text in texts:
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        yield text if text.endswith("\n") else text + "\n"


def detect_format(
    prefix: str, input_format: InputFormat | None, source: Source
) -> InputFormat | None:
    """Return the layout of the text that starts with `prefix`, or None for plain lines.

    A declared layout is final. For the form "raw", the file has plain lines unless `source.fields`
    is set. The other forms apply to the text fields of a file with the extension and the syntax of
    JSON or a table. Raises UnsupportedFileError for an HTML or XML document.
    """
    if input_format and input_format not in _LINE_FORMS:
        return input_format
    extension_match = _FILE_EXTENSION.search(source.name)
    named_format = _FORMAT_BY_EXTENSION.get(extension_match[1].lower() if extension_match else "")
    if input_format and not source.fields:
        if named_format in ("csv", "jsonl"):
            # Splitting a whole record at spaces would attach its keys and cells to the words.
            has_records = is_json(prefix) if named_format == "jsonl" else has_csv_cells(prefix)
            if has_records and input_format != "raw":
                return named_format
            warn_caller(
                f"the lines of {source.name} are read whole, because input is {input_format}; "
                "to read only its text fields, also set field"
            )
        return None
    if named_format == "jsonl" or (not named_format and is_json(prefix)):
        return "jsonl"
    if is_conllu(prefix) and named_format != "csv":
        return "conllu"
    if not source.fields and detect_vertical_layout(prefix):
        return "bio"
    if named_format:
        return named_format
    if has_xml_records(prefix) and not WIKIEXTRACTOR_PREFIX.match(prefix):
        return "xml"
    if _DOCUMENT_PREFIX.match(prefix):
        raise UnsupportedFileError(
            f"{source.name} is HTML or XML; extract its text first, or set input to raw",
            is_document=True,
        )
    return "csv" if source.fields or has_csv_header(prefix) else None


def extract_text(
    fragments: Iterable[str],
    prefix: str,
    file_format: InputFormat | None,
    form: LineForm | None,
    source: Source,
    *,
    may_be_wrapped: bool,
) -> ExtractedText:
    """Return the text of `fragments`, which start with `prefix` and have the layout `file_format`.

    `form` is the declared form of the lines. If `may_be_wrapped` is true, plain lines are tested
    for hard wrapping.
    """
    if file_format in _RECORD_READER_BY_FORMAT:
        texts = _RECORD_READER_BY_FORMAT[file_format](fragments, source)
        return ExtractedText(terminate_lines(texts), form)
    fragments = remove_undecodable_lines(fragments, source)
    if file_format == "bio":
        layout = detect_vertical_layout(prefix) or VerticalLayout()
        sentences = iter_vertical_sentences(fragments, layout, source)
        return ExtractedText(terminate_lines(sentences), layout.form)
    fragments = map(remove_wikiextractor_tags, fragments)
    # Slashed .conv files have markers too.
    may_have_markers = not file_format and form in (None, "slashed")
    if may_have_markers and (markers := detect_line_markers(prefix)):
        return ExtractedText(remove_line_markers(fragments, markers, source), form)
    is_declared = file_format == "wrapped"
    is_candidate = is_declared or (may_be_wrapped and not form)
    geometry = detect_wrapped_layout(prefix, is_declared=is_declared) if is_candidate else None
    if geometry and (is_declared or detect_form(prefix) == "raw"):
        return ExtractedText(iter_unwrapped_fragments(fragments, geometry, source), "raw")
    return ExtractedText(fragments, form)
