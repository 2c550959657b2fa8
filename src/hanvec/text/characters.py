"""Readings, radicals and components of Chinese characters, from the packaged table."""

import lzma
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple, Self

from hanvec.core.errors import InputError
from hanvec.text.normalisation import find_han_characters, normalise_text

Role = Literal["semantic", "phonetic", "unknown"]

_POSITION_BY_INITIAL = {
    name[0]: name for name in ("left", "right", "top", "bottom", "middle", "outside", "inside")
}
# Kangxi radicals 1 to 6 are single strokes, which carry no meaning.
_LAST_SINGLE_STROKE_RADICAL = 6


@dataclass(frozen=True)
class Component:
    """A smallest meaningful part of a character."""

    form: str
    position: tuple[str, ...]
    """The position at each level, outermost first: ("top", "left") for 日 in 照.

    Empty if the component is the whole character.
    """
    role: Role


@dataclass(frozen=True)
class Character:
    """The reading, radical and components of one Chinese character."""

    char: str
    reading: str
    """The most frequent Mandarin reading, in pinyin. Empty if none is known."""
    radical: str
    """The radical in the form in which it appears in the character: 灬 in 照."""
    radical_number: int
    """The Kangxi number, which all forms of a radical share: 86 for both 火 and 灬."""
    components: tuple[Component, ...]


class _TableRow(NamedTuple):
    """One parsed row of data/characters.tsv.xz."""

    reading: str
    radical_number: int
    radical: str
    parts: list[tuple[str, str]]
    """The form and position of each immediate part. Empty if the character is atomic."""
    splits_when_nested: bool
    """Whether the character is also decomposed where it is a part of another character."""


@cache
def _load_table() -> dict[str, str]:
    """Return the unparsed row of each character. A corpus uses a few thousand of the 97,000."""
    compressed = (files("hanvec.text") / "data/characters.tsv.xz").read_bytes()
    return {line[0]: line for line in lzma.decompress(compressed).decode().splitlines()}


def _parse_row(char: str) -> _TableRow:
    fields = _load_table()[char].split("\t")
    _, reading, radical_number, radical, encoded_parts, splits_when_nested = fields
    # Each part is two characters: its form, and the initial of its position.
    parts = [
        (encoded_parts[offset], _POSITION_BY_INITIAL[encoded_parts[offset + 1]])
        for offset in range(0, len(encoded_parts), 2)
    ]
    return _TableRow(reading, int(radical_number), radical, parts, splits_when_nested == "1")


def _iter_components(part: str, position: tuple[str, ...], role: Role) -> Iterator[Component]:
    """Yield the leaves of the decomposition of `part`, which is at `position`, with `role`."""
    row = _parse_row(part)
    if not row.splits_when_nested:
        yield Component(part, position, role)
        return
    for subpart, subposition in row.parts:
        yield from _iter_components(subpart, (*position, subposition), role)


@cache
def find_character(char: str) -> Character | None:
    """Return the data for the normalised character `char`, or None if it is not in the table."""
    if char not in _load_table():
        return None
    row = _parse_row(char)
    components = [] if row.parts else [Component(char, (), "semantic")]
    has_radical_part = any(part == row.radical for part, _ in row.parts)
    non_radical_role: Role = "phonetic" if has_radical_part else "unknown"
    for part, position in row.parts:
        role = "semantic" if part == row.radical else non_radical_role
        components += _iter_components(part, (position,), role)
    return Character(char, row.reading, row.radical, row.radical_number, tuple(components))


def character(char: str) -> Character:
    """Look up the reading, radical and components of a Chinese character.

    Args:
        char: One character. It is normalised first, so a radical symbol such as ⼈ is accepted.

    Returns:
        The character's data, with the position and role of each component.

    Raises:
        InputError: If `char` is not a single character of the packaged table.
    """
    character_data = find_character(normalise_text(char))
    if character_data is None:
        raise InputError(f"{char!r} is not a single Chinese character in hanvec's character table")
    return character_data


class WordRadicals(NamedTuple):
    """The distinct Han characters of a word, with their radicals."""

    radical_by_character: dict[str, int]
    """The Kangxi number of each character's radical; 0 if it is unknown or a single stroke."""

    @classmethod
    def from_word(cls, word: str) -> Self:
        """Look up the radical of each Han character of the normalised `word`."""
        radical_by_character = {}
        for char in find_han_characters(word):
            character_data = find_character(char)
            radical = character_data.radical_number if character_data else 0
            radical_by_character[char] = radical if radical > _LAST_SINGLE_STROKE_RADICAL else 0
        return cls(radical_by_character)

    def find_shared_parts(self, other: "WordRadicals") -> tuple[list[str], dict[int, str]]:
        """Return the characters and the radicals that this word shares with `other`.

        Radicals are compared only among the characters that are not shared. Each shared radical's
        number maps to a character of this word that has it.
        """
        first_word = self.radical_by_character
        second_word = other.radical_by_character
        shared_characters = [char for char in first_word if char in second_word]
        second_radicals = [
            radical for char, radical in second_word.items() if radical and char not in first_word
        ]
        character_by_shared_radical = {
            radical: char
            for char, radical in first_word.items()
            if radical in second_radicals and char not in second_word
        }
        return shared_characters, character_by_shared_radical


@cache
def get_toneless_pinyin(char: str) -> str:
    """Return the pinyin of `char` without diacritics, or "" if it is not a known character."""
    character = find_character(char)
    reading = character.reading if character else ""
    return unicodedata.normalize("NFD", reading).encode("ascii", "ignore").decode()
