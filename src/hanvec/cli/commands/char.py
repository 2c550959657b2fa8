"""The `hanvec char` command."""

from typing import Annotated

from typer import Argument

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_table


def char(
    text: Annotated[list[str], Argument(metavar="CHARACTERS...")], as_json: options.JsonFlag = False
) -> None:
    """Show each character's radical and components."""
    text_without_whitespace = "".join("".join(text).split())
    characters = list(map(hanvec.character, text_without_whitespace))
    if as_json:
        print_json(characters)
        return
    for character in characters:
        radical = f"radical {character.radical} (Kangxi {character.radical_number})"
        print(character.char, character.reading, radical, sep="  ")
        rows = [
            (component.form, " ".join(component.position) or "whole", component.role)
            for component in character.components
        ]
        print_table(rows, indent="  ")
