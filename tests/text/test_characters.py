"""Lookups in the packaged character table."""

import json

import pytest

import hanvec
from hanvec.core.errors import InputError
from hanvec.text.characters import find_character
from hanvec.text.normalisation import normalise_text


def test_components_have_a_position_and_a_role():
    character = hanvec.character("照")
    assert (character.radical, character.radical_number) == ("灬", 86)
    assert {(part.form, part.position, part.role) for part in character.components} == {
        ("日", ("top", "left"), "phonetic"),
        ("刀", ("top", "right", "top"), "phonetic"),
        ("口", ("top", "right", "bottom"), "phonetic"),
        ("灬", ("bottom",), "semantic"),
    }


@pytest.mark.parametrize(
    ("first_code_point", "last_code_point"),
    [(0x4E00, 0x9FFF), (0x3400, 0x4DBF), (0x20000, 0x2A6DF), (0x30000, 0x3134A)],
)
def test_table_covers_the_unicode_han_blocks(first_code_point, last_code_point):
    code_points = range(first_code_point, last_code_point + 1, 7)
    assert all(find_character(chr(code_point)).components for code_point in code_points)


def test_radicals_match_the_semantic_parts_in_make_me_a_hanzi(gold_directory):
    lines = (gold_directory / "makemeahanzi.jsonl").read_text("utf-8").splitlines()
    matches = []
    for entry in map(json.loads, lines):
        semantic_part = entry.get("etymology", {}).get("semantic")
        if semantic_part:
            radical = hanvec.character(entry["character"]).radical
            matches.append(radical == normalise_text(semantic_part))
    assert sum(matches) > 0.88 * len(matches) > 5000


@pytest.mark.parametrize("text", ["a", "照片", ""])
def test_text_other_than_one_han_character_raises_input_error(text):
    with pytest.raises(InputError, match="not a single Chinese character"):
        hanvec.character(text)
