"""Extracting the text from records in XML-like markup, as in the Sogou and TREC corpora.

These files have no root element and unescaped ampersands, so an XML parser rejects them.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from hanvec.core.errors import InputError
from hanvec.corpus.layouts.fields import (
    SAMPLE_RECORD_COUNT,
    UnreadFields,
    find_label_fields,
    select_chinese_values,
)
from hanvec.corpus.layouts.records import Source
from hanvec.text.encodings import UNDECODABLE
from hanvec.text.markup import HTML_ELEMENT_NAMES
from hanvec.text.normalisation import HAN_RANGES, has_han

_NAME = r"[^\W\d][\w:.-]*+"
_ATTRIBUTE = re.compile(rf"""({_NAME})\s*+=\s*+(?:"([^"<]*+)"|'([^'<]*+)'|([^\s<>"']++))""")
_TAG = re.compile(
    rf"""<(?P<closing>/)?(?P<name>{_NAME})"""
    rf"""(?P<attributes>(?:\s++{_NAME}\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>"']++))*+)\s*+/?>"""
    r"|<\?[^<>]*+>|<!(?i:doctype)[^<>]*+>"
)
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*>")
_CDATA_DELIMITER = re.compile(r"<!\[CDATA\[|\]\]>")
_PROLOGUE = re.compile(r"(?:\s|<\?[^<>]*+>|<!(?!(?i:doctype html))[^<>]*+>)*+")
# These name fields, although HTML has them too. Other HTML tags are removed with raw text's markup.
_FIELD_NAMES = {"article", "body", "label", "link", "section", "source", "summary", "title"}
_INLINE_NAMES = HTML_ELEMENT_NAMES - _FIELD_NAMES
_BLOCK_NAMES = {"p", "s", "div", "li", "tr"}
_WORD_NAMES = {"w", "c", "pc", "word", "tok", "token"}
# These capture the name of an element in the middle of a sentence, and of a repeated element.
_EMBEDDED_ELEMENT = re.compile(rf"[{HAN_RANGES}]<({_NAME})[^<>]*+>[^<>\n]*+</\1>[{HAN_RANGES}，。]")
_REPEATED_ELEMENT = re.compile(rf"</({_NAME})>\s*+<\1[\s>]")
_SPACE_BETWEEN_TAGS = re.compile(r">\s++<")
_NON_WHITESPACE = re.compile(r"\S")
_BATCH_CHARS = 1 << 16
_MAX_DEPTH = 100
_MAX_NAME_COUNT = 1000


class _Value(NamedTuple):
    names: tuple[str, ...]
    """The enclosing elements, outermost first, and then the attribute if the value is one."""
    text: str


def has_xml_records(prefix: str) -> bool:
    """Return whether `prefix`, the start of a text, begins with an element that is not HTML."""
    match = _TAG.match(prefix, _PROLOGUE.match(prefix).end())  # type: ignore[union-attr]
    name = (match["name"] or "").lower() if match else ""
    # Wikipedia's dumps contain wikitext, which WikiExtractor must convert.
    if not name or name in _INLINE_NAMES or name == "mediawiki":
        return False
    closing_names = {name.lower() for name in _CLOSING_TAG.findall(prefix)} - _INLINE_NAMES
    return name in closing_names or bool(closing_names and name != "unk")


def _batch_fragments(fragments: Iterable[str]) -> Iterator[str]:
    """Yield `fragments`, joined into strings of at least _BATCH_CHARS, except for the last."""
    batch = io.StringIO()
    for fragment in fragments:
        batch.write(fragment)
        if batch.tell() >= _BATCH_CHARS:
            yield batch.getvalue()
            batch = io.StringIO()
    yield batch.getvalue()


def _find_inline_elements(prefix: str, fields: Sequence[str]) -> dict[str, str]:
    """Return the elements of `prefix` that are part of a text, and what replaces their tags."""
    separator_by_name = dict.fromkeys(map(str.lower, _EMBEDDED_ELEMENT.findall(prefix)), "")
    if not _WORD_NAMES.isdisjoint(map(str.lower, _REPEATED_ELEMENT.findall(prefix))):
        separator_by_name |= dict.fromkeys(_WORD_NAMES, " ")
    separator_by_name |= {name: "\n" if name in _BLOCK_NAMES else " " for name in _INLINE_NAMES}
    for field in fields:
        separator_by_name.pop(field.lower(), None)
    return separator_by_name


def _remove_inline_tags(text: str, separator_by_name: Mapping[str, str]) -> str:
    """Return `text` without CDATA delimiters, and with a separator for each inline tag."""
    if "<" not in text and "]]>" not in text:
        return text.strip()
    if "w" in separator_by_name:  # Each word may be on a line of its own.
        text = _SPACE_BETWEEN_TAGS.sub("><", text)
    text = _TAG.sub(
        lambda match: separator_by_name.get((match["name"] or "").lower(), match[0]), text
    )
    return _CDATA_DELIMITER.sub("", text).strip()


def _find_last_line_outside_tags(text: str) -> int:
    """Return the offset after the last newline of `text` that is not inside a tag, or 0."""
    line_start = text.rfind("\n") + 1
    tag_start = text.rfind("<", max(0, line_start - _BATCH_CHARS), line_start)
    is_in_tag = tag_start >= 0 and text.find(">", tag_start, line_start) < 0
    return text.rfind("\n", 0, tag_start) + 1 if is_in_tag else line_start


def _iter_values(fragments: Iterable[str], source: Source) -> Iterator[_Value]:
    """Yield the non-blank text between the tags of `fragments`, and the Chinese attributes."""
    batches = _batch_fragments(fragments)
    prefix = next(batches)
    separator_by_name = _find_inline_elements(prefix, source.fields)
    open_names: list[str] = []
    # A tag that is never closed, such as <unk>, is text.
    closed_names: set[str] = set()
    buffer = ""
    line_number = 1
    for fragment in chain([prefix], batches, [None]):
        buffer += fragment or ""
        if len(closed_names) < _MAX_NAME_COUNT:
            closed_names |= {name.lower() for name in _CLOSING_TAG.findall(buffer)}
        offset = 0
        # None ends a value at `text_end`, so that a long one is not buffered and scanned again.
        text_end = len(buffer) if fragment is None else _find_last_line_outside_tags(buffer)
        for match in chain(_TAG.finditer(buffer), [None]):
            name = (match["name"] or "").lower() if match else ""
            if name in separator_by_name:
                continue
            stop = match.start() if match else text_end
            if not match and fragment is not None and stop - offset < _BATCH_CHARS:
                break
            is_text = name and name not in closed_names and open_names
            if is_text and _NON_WHITESPACE.search(buffer, offset, stop):
                continue
            text = _remove_inline_tags(buffer[offset:stop], separator_by_name)
            values = [_Value(tuple(open_names), text)]
            if match and name:
                for attribute, *texts in _ATTRIBUTE.findall(match["attributes"]):
                    if has_han(attribute_text := "".join(texts)):
                        values.append(
                            _Value((*open_names, name, attribute.lower()), attribute_text)
                        )
                if match["closing"]:
                    if name in open_names:
                        del open_names[len(open_names) - 1 - open_names[::-1].index(name) :]
                elif not match[0].endswith("/>"):
                    open_names = [*open_names[1 - _MAX_DEPTH :], name]
            for value in values:
                if UNDECODABLE in value.text:
                    source.reject_undecodable(line_number, "element")
                elif value.text:
                    yield value
            next_offset = match.end() if match else stop
            line_number += buffer.count("\n", offset, next_offset)
            offset = next_offset
        buffer = buffer[offset:]
        source.check_record_length(len(buffer), line_number)


def _get_field_name(value: _Value) -> str:
    return value.names[-1] if value.names else ""


def iter_xml_texts(fragments: Iterable[str], source: Source) -> Iterator[str]:
    """Yield the content of the text elements in `fragments`, and report all other Chinese text.

    The text elements are `source.fields`, or else all whose Chinese content is not a label.
    """
    values = _iter_values(fragments, source)
    sample = list(islice(values, 5 * SAMPLE_RECORD_COUNT))
    texts_by_name = defaultdict(list)
    for value in sample:
        texts_by_name[_get_field_name(value)].append(value.text)
    label_names = find_label_fields(texts_by_name)
    text_names = select_chinese_values(texts_by_name).keys()
    fields = {field.lower() for field in source.fields}
    missing_fields = set(fields)
    unread_fields = UnreadFields(source)
    for value in chain(sample, values):
        name = _get_field_name(value)
        if fields:
            is_read = not fields.isdisjoint(value.names)
            missing_fields.difference_update(value.names)
        else:
            is_read = name not in label_names and (name in text_names or bool(has_han(value.text)))
        if is_read:
            yield value.text
        else:
            unread_fields.add_value(name, value.text)
    if missing_fields:
        raise InputError(
            f"{source.name} has no element {min(missing_fields)!r}; set field to the element that "
            f"contains the text (the elements: {', '.join(texts_by_name):.200})"
        )
    unread_fields.record_counts()
