"""The parts of characters that a model trains: components, radicals, or a user's table."""

from collections.abc import Mapping

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.core.types import PartKind
from hanvec.text.characters import find_character
from hanvec.text.normalisation import find_han_characters, normalise_text
from hanvec.text.reader import read_lines
from hanvec.text.scripts import convert_to_simplified


def get_character_parts(
    char: str, kind: PartKind, user_table: Mapping[str, list[str]]
) -> list[str]:
    """Return the parts of `kind` in `char`, or an empty list if the character is unknown.

    A non-empty `user_table` replaces the packaged table. It is searched for `char`, and then for
    its simplified form.
    """
    if kind == "none":
        return []
    if user_table:
        return user_table.get(char) or user_table.get(convert_to_simplified(char), [])
    character_data = find_character(char)
    if character_data is None:
        return []
    if kind == "radicals":
        return [character_data.radical]
    return [component.form for component in character_data.components]


def read_parts_table(path: PathLike) -> dict[str, list[str]]:
    """Return the parts of each character in the file at `path`, in the JWE authors' format.

    Each line has a character and then its parts, separated by spaces. The first line for a
    character is used. Raises InputError if a line is malformed or no line has parts.
    """
    parts_by_character: dict[str, list[str]] = {}
    for line_number, line in read_lines(path):
        char, *parts = normalise_text(line).split() or [""]
        if find_han_characters(char) != [char]:
            raise InputError(
                f"{path}, line {line_number}: expected one Chinese character and then its parts, "
                f"separated by spaces, but found {line[:30]!r}"
            )
        parts_by_character.setdefault(char, parts)
    if not any(parts_by_character.values()):
        raise InputError(
            f"{path} contains no character parts; write lines such as '照 日 刀 口 灬'"
        )
    return parts_by_character
