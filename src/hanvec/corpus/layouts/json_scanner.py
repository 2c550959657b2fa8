"""Streaming the records of JSON Lines or of a JSON document, with recovery from invalid records.

The `json` module decodes each record. The scanner enters a container, and decodes its items one at
a time, if it is an array of records, is too large to buffer, or has an error inside.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hanvec.corpus.layouts.records import Source
from hanvec.text.encodings import UNDECODABLE

_MAX_BUFFERED_CONTAINER_CHARS = 1 << 20
# An error this close to the end of the buffer may be a literal or an escape that continues.
_MAX_LITERAL_CHARS = 16
_LOOKAHEAD_CHARS = 1 << 12
_MAX_DEPTH = 100
_MAX_KNOWN_KEY_COUNT = 50

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_SEPARATOR = re.compile(r"[\s,]*")
_MEMBER_KEY = re.compile(rf"({_STRING})\s*:\s*")
_FIRST_KEY = re.compile(rf"\{{\s*({_STRING})\s*:")
_ARRAY_OF_CONTAINERS = re.compile(r"\[\s*[{\[]")
# The empty end of each match is where reading resumes.
_NEXT_LINE_RECORD = re.compile(r"\n(?=[{\[\"])|\n(?=[ \t]+\{.*\}[ \t]*\n)")
_NEXT_MEMBER = re.compile(rf",\s*(?={_STRING}\s*:)")
_NEXT_ARRAY = re.compile(r"\]\s*,\s*(?=\[)")
_NEXT_STRING = re.compile(r'(?<!\\)"\s*,\s*(?=")|\n\s*(?=")')
_OBJECT_BOUNDARY = re.compile(r"\}\s*,\s*\{")
# Indented lines and closing brackets belong to a pretty-printed record.
_UNINDENTED_LINE = re.compile(r"\n(?![}\]][ ,]*$)\S", re.MULTILINE)
# In a document, a comma or an opening bracket precedes a line that starts a container.
_JSON_LINES_BREAK = re.compile(r"[^,\[\s]\s*\n[{\[]")
_VALUE_END = re.compile(r"[ \t]*(?:[,\]}\n]|$)")

_decode_value = json.JSONDecoder().raw_decode


class JsonItem(NamedTuple):
    """A top-level value, or an item of a container that the scanner entered."""

    line_number: int
    keys: tuple[str, ...]
    """The keys that lead to `value`; empty for a record outside any object."""
    value: Any


@dataclass
class _Container:
    closing_bracket: str
    keys: tuple[str, ...]
    first_keys: set[str] = field(default_factory=set)
    """The quoted keys with which the objects in this array begin."""
    has_nested_lists: bool = False


class JsonScanner:
    """An iterable of the `JsonItem`s in `fragments`. Invalid records are reported to `source`."""

    def __init__(self, fragments: Iterable[str], source: Source) -> None:
        self._fragments = iter(fragments)
        self._source = source
        self._buffer = ""
        self._offset = 0
        self._line_number = 1
        self._containers: list[_Container] = []
        self._has_top_level_item = False
        self._has_error = False

    def _read_more(self) -> bool:
        """Extend the unread part of the buffer by at least half; return false at the end."""
        parts = [self._buffer[self._offset :]]
        self._source.check_record_length(len(parts[0]), self._line_number)
        added_count = 0
        for fragment in self._fragments:
            parts.append(fragment)
            added_count += len(fragment)
            if 2 * added_count > len(parts[0]):
                break
        if added_count:
            self._buffer = "".join(parts)
            self._offset = 0
        return bool(added_count)

    def _advance(self, offset: int) -> None:
        self._line_number += self._buffer.count("\n", self._offset, offset)
        self._offset = offset

    def _skip_separators(self) -> bool:
        """Advance to the next item, with some text after it buffered; return false at the end."""
        while True:
            self._advance(_SEPARATOR.match(self._buffer, self._offset).end())  # type: ignore[union-attr]
            if len(self._buffer) - self._offset >= _LOOKAHEAD_CHARS or not self._read_more():
                return self._offset < len(self._buffer)

    def _enter_container(self, keys: tuple[str, ...]) -> None:
        closing_bracket = "]" if self._buffer[self._offset] == "[" else "}"
        self._containers.append(_Container(closing_bracket, keys))
        self._offset += 1

    def _is_document_container(self) -> bool:
        """Return whether the next value is a container of records, as opposed to a record."""
        if self._buffer[self._offset] not in "[{" or len(self._containers) >= _MAX_DEPTH:
            return False
        if self._containers:
            return self._containers[-1].closing_bracket == "}"
        has_next_line = _JSON_LINES_BREAK.search(self._buffer, self._offset)
        return not (self._has_top_level_item or has_next_line)

    def _choose_resume_pattern(self) -> re.Pattern[str]:
        """Return the pattern that precedes the item after the invalid one at the offset."""
        if not self._containers:
            return _NEXT_LINE_RECORD
        container = self._containers[-1]
        if container.closing_bracket == "}":
            return _NEXT_MEMBER
        match = _FIRST_KEY.match(self._buffer, self._offset)
        first_keys = container.first_keys | ({match[1]} if match else set())
        if first_keys:
            alternatives = "|".join(map(re.escape, sorted(first_keys)))
            return re.compile(rf"(?=\{{\s*(?:{alternatives})\s*:)")
        first_character = self._buffer[self._offset]
        if first_character == "{":
            return re.compile(r"(?=\{)")
        return _NEXT_ARRAY if first_character == "[" else _NEXT_STRING

    def _skip_invalid_item(self, cause: str) -> None:
        """Report the item at the offset, and advance to the next one."""
        self._has_error = True
        line_number = self._line_number
        arguments = (line_number, f"invalid JSON ({cause})", "correct it")
        unit = "record" if self._containers else "line"
        self._source.reject(f"{unit}s of invalid JSON", *arguments, unit=unit)
        pattern = self._choose_resume_pattern()
        while not (match := pattern.search(self._buffer, self._offset + 1)) and self._read_more():
            pass
        stop = match.end() if match else len(self._buffer)
        if not self._containers:
            boundaries = _UNINDENTED_LINE.findall(self._buffer, self._offset, stop)
        elif self._containers[-1].has_nested_lists:
            boundaries = []
        else:
            boundaries = _OBJECT_BOUNDARY.findall(self._buffer, self._offset, stop)
        if boundaries:  # The following items are invalid too.
            self._source.reject(f"{unit}s of invalid JSON", *arguments, len(boundaries), unit)
        self._advance(stop)

    def _record_item_shape(self, value: Any) -> None:
        """Record how the valid item at the offset begins, to find the next after an error."""
        if not self._containers:
            self._has_top_level_item = True
            return
        container = self._containers[-1]
        match = _FIRST_KEY.match(self._buffer, self._offset)
        if match and match[1] not in container.first_keys:
            if len(container.first_keys) < _MAX_KNOWN_KEY_COUNT:
                container.first_keys.add(match[1])
            container.has_nested_lists |= any(isinstance(item, list) for item in value.values())

    def _scan_value(self, keys: tuple[str, ...]) -> JsonItem | None:
        """Return the value at the offset, or None after entering it or skipping it."""
        # Entering an array of records gives each one its line number.
        if not self._containers and _ARRAY_OF_CONTAINERS.match(self._buffer, self._offset):
            self._enter_container(keys)
            return None
        while True:
            try:
                value, stop = _decode_value(self._buffer, self._offset)
                break
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "too large or too deeply nested").removesuffix(" at")
                remaining_count = len(self._buffer) - getattr(error, "pos", 0)
            is_incomplete = cause.startswith("Unterminated") or remaining_count < _MAX_LITERAL_CHARS
            is_large_container = (
                len(self._buffer) - self._offset > _MAX_BUFFERED_CONTAINER_CHARS
                and self._buffer[self._offset] in "[{"
                and len(self._containers) < _MAX_DEPTH
            )
            if is_incomplete and not is_large_container and self._read_more():
                continue
            if (is_incomplete and is_large_container) or self._is_document_container():
                self._enter_container(keys)
            else:
                self._skip_invalid_item(cause.removesuffix(" starting"))
            return None
        if not isinstance(value, dict | list) and not _VALUE_END.match(self._buffer, stop):
            self._skip_invalid_item("Expecting ',' delimiter")
            return None
        is_undecodable = self._buffer.find(UNDECODABLE, self._offset, stop) >= 0
        if is_undecodable and self._is_document_container():
            self._enter_container(keys)
            return None
        item = JsonItem(self._line_number, keys, value)
        self._record_item_shape(value)
        self._advance(stop)
        if is_undecodable:
            unit = "record" if self._containers else "line"
            self._source.reject_undecodable(item.line_number, unit)
            return None
        return item

    def __iter__(self) -> Iterator[JsonItem]:
        while self._skip_separators():
            container = self._containers[-1] if self._containers else None
            keys = container.keys if container else ()
            if container and self._buffer[self._offset] == container.closing_bracket:
                self._containers.pop()
                self._offset += 1
                continue
            if container and container.closing_bracket == "}":
                match = _MEMBER_KEY.match(self._buffer, self._offset)
                try:
                    keys += (json.loads(match[1] if match else ""),)
                except ValueError:
                    self._skip_invalid_item("Expecting a property name")
                    continue
                assert match
                self._advance(match.end())
                if not self._skip_separators():
                    break
            if item := self._scan_value(keys):
                yield item
        if self._containers and not self._has_error:
            self._source.reject(
                "files of incomplete JSON",
                self._line_number,
                f"invalid JSON (the file ends before {self._containers[-1].closing_bracket!r})",
                "replace it with a complete copy",
                unit="file ending",
            )
