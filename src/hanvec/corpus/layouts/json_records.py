"""Extracting the text fields from JSON Lines or a JSON document."""

import re
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from hanvec.core.errors import InputError
from hanvec.corpus.layouts.fields import (
    DEFAULT_TEXT_FIELDS,
    SAMPLE_RECORD_COUNT,
    UnreadFields,
    find_default_field,
    find_label_fields,
    has_sentence_punctuation,
    select_chinese_values,
)
from hanvec.corpus.layouts.json_scanner import JsonItem, JsonScanner
from hanvec.corpus.layouts.records import Source
from hanvec.text.normalisation import HAN_RANGES, has_han

_JSON_PREFIX = re.compile(
    r'[\s\[]*\{\s*"|\s*\[[\s\[]*"(?:[^"\\\n]|\\.)*+"\s*(?:,\s*"|\]\s*(?:[,\[\]]|$))'
)
# A list of strings contains words if their mean length is below this, and otherwise paragraphs.
_MIN_MEAN_PARAGRAPH_CHARS = 4
_MIN_CHARACTER_LIST_LENGTH = 5
# Short turns of a dialogue have this, but words do not.
_ATTACHED_PUNCTUATION = re.compile(f"[{HAN_RANGES}][，。！？]")
# A Chinese key of this length is text, as in an object that maps questions to answers.
_MIN_TEXT_KEY_CHARS = 8
_KEY_FIELD_NAME = "(key)"

_Keys = tuple[str, ...]


class _Record(NamedTuple):
    item: JsonItem
    strings: list[tuple[_Keys, str]]
    """Each string in the item, with the keys that lead to it. Lists add no key."""


def is_json(prefix: str) -> bool:
    """Return whether `prefix`, the start of a text, begins a JSON object or array."""
    return bool(_JSON_PREFIX.match(prefix))


def _join_tokens(strings: Sequence[str]) -> str | None:
    """Return a list of words or characters as one line, or None if `strings` are sentences."""
    char_count = sum(map(len, strings))
    if char_count == len(strings) >= _MIN_CHARACTER_LIST_LENGTH:
        return "".join(strings)
    if char_count >= _MIN_MEAN_PARAGRAPH_CHARS * len(strings):
        return None
    line = " ".join(strings)
    return None if _ATTACHED_PUNCTUATION.search(line) else line


def _list_strings(item: JsonItem) -> list[tuple[_Keys, str]]:
    """Return the strings in `item` in document order, each with its keys."""
    strings = []
    stack: list[tuple[_Keys, Any]] = [(item.keys, item.value)]
    while stack:
        keys, value = stack.pop()
        if isinstance(value, str):
            strings.append((keys, value))
        elif isinstance(value, dict):
            for key, member in reversed(value.items()):
                is_text_key = not key.isascii() and (
                    len(key) >= _MIN_TEXT_KEY_CHARS or has_sentence_punctuation(key)
                )
                stack.append(((*keys, key), member))
                if is_text_key:
                    stack.append(((*keys, _KEY_FIELD_NAME), key))
        elif isinstance(value, list):
            are_strings = all(isinstance(member, str) for member in value)
            if are_strings and (line := _join_tokens(value)):
                strings.append((keys, line))
            else:
                stack += [(keys, member) for member in reversed(value)]
    return strings


def _has_field(value: Any, field: str) -> bool:
    """Return whether `value` has the dotted path `field`, or null or an empty list on that path."""
    if isinstance(value, list):
        return not value or any(_has_field(member, field) for member in value)
    if not isinstance(value, dict):
        return value is None
    outer_key, dot, inner_field = field.partition(".")
    return field in value or bool(
        dot and outer_key in value and _has_field(value[outer_key], inner_field)
    )


def _get_leaf_name(keys: _Keys) -> str:
    return keys[-1] if keys else ""


def _group_sample(sample: Sequence[_Record], *, is_by_leaf: bool) -> dict[str, list[str]]:
    """Return the strings of `sample` by their last key, or else by their first."""
    values_by_name = defaultdict(list)
    for record in sample:
        for keys, text in record.strings:
            values_by_name[_get_leaf_name(keys if is_by_leaf else keys[:1])].append(text)
    return values_by_name


def _is_under_field(path: str, field: str) -> bool:
    return path.startswith(field) and path[len(field) : len(field) + 1] in ("", ".")


def _resolve_field(field: str, sample_paths: Collection[str]) -> list[str]:
    """Return the paths that `field` names. It may omit the keys of objects around the records."""
    if any(_is_under_field(path, field) for path in sample_paths):
        return [field]
    return [path for path in sample_paths if path.endswith(f".{field}")] or [field]


def _select_named_strings(
    records: Iterable[_Record],
    named_fields: Sequence[str],
    label_names: set[str],
    source: Source,
    unread_fields: UnreadFields,
) -> Generator[str, None, set[str]]:
    """Yield the strings in `named_fields` or, if there are none, in each record's default field.

    Of the strings in an object under such a field, those that are Chinese and not labels are read.
    Returns the fields that had a string.
    """
    found_fields: set[str] = set()
    for (line_number, item_keys, value), strings in records:
        fields = named_fields
        if not fields:
            top_keys = item_keys[:1] or (value if isinstance(value, dict) else ())
            fields = [next((key for key in DEFAULT_TEXT_FIELDS if key in top_keys), "text")]
        if not (item_keys or any(_has_field(value, field) for field in fields)):
            key_list = ", ".join(value) if isinstance(value, dict) else "none"
            source.reject(
                "records without the text field",
                line_number,
                f"no field {fields[0]!r}",
                f"set field to the key that contains the text (the record's keys: {key_list:.200})",
            )
            continue
        for keys, text in strings:
            path = ".".join(keys)
            field = next((field for field in fields if _is_under_field(path, field)), None)
            if field and (field == path or (keys[-1] not in label_names and has_han(text))):
                found_fields.add(field)
                yield text
            else:
                unread_fields.add_value(path, text)
    return found_fields


def _select_chinese_strings(
    records: Iterable[_Record],
    text_names: set[str],
    label_names: set[str],
    unread_fields: UnreadFields,
) -> Iterator[str]:
    """Yield the strings that are Chinese or in `text_names`, except those in `label_names`."""
    for record in records:
        for keys, text in record.strings:
            name = _get_leaf_name(keys)
            if name in label_names:
                unread_fields.add_value(name, text)
            elif name in text_names or has_han(text):
                yield text


def iter_json_texts(fragments: Iterable[str], source: Source) -> Iterator[str]:
    """Yield the strings in the text fields of `fragments`, and report all other Chinese text.

    Without `source.fields` or a default field, every Chinese string that is not a label is read.
    """
    records = (_Record(item, _list_strings(item)) for item in JsonScanner(fragments, source))
    sample = list(islice(records, SAMPLE_RECORD_COUNT))
    all_records = chain(sample, records)
    values_by_leaf = _group_sample(sample, is_by_leaf=True)
    label_names = find_label_fields(values_by_leaf)
    unread_fields = UnreadFields(source)
    if source.fields or find_default_field(_group_sample(sample, is_by_leaf=False)):
        paths = dict.fromkeys(".".join(keys) for record in sample for keys, _ in record.strings)
        fields = [path for field in source.fields for path in _resolve_field(field, paths)]
        found_fields = yield from _select_named_strings(
            all_records, fields, label_names, source, unread_fields
        )
        for field in fields:
            if field not in found_fields:
                raise InputError(
                    f"{source.name} has no text in the field {field!r}; set field to the key that "
                    f"contains the text (the keys: {', '.join(paths):.200})"
                )
    else:
        text_names = set(select_chinese_values(values_by_leaf))
        yield from _select_chinese_strings(all_records, text_names, label_names, unread_fields)
    unread_fields.record_counts()
