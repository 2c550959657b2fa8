"""The spellings of a word in other scripts and cases, and the character map of an index."""

import pytest

from hanvec.text.normalisation import Normalisation
from hanvec.text.variants import build_character_map, fold_term, list_variants


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("大學", ["大學", "大学"]),
        ("头发", ["头发", "頭髮"]),
        ("隨著", ["隨著", "随着", "隨着"]),
        ("显著", ["显著", "顯著"]),
        ("乾隆", ["乾隆"]),
        ("CT机", ["CT机", "CT機", "ct机", "ct機"]),
        ("nestlé", ["nestlé", "NESTLÉ", "Nestlé"]),
        ("β受", ["β受"]),
    ],
)
def test_variants_cover_scripts_and_cases(word, expected):
    assert list_variants(word, Normalisation()) == expected


def test_kept_script_and_case_have_no_variants():
    normalisation = Normalisation(script="keep", case="keep")
    assert list_variants("CT机", normalisation) == ["CT机"]
    assert fold_term("ＣＴ機", build_character_map(normalisation)) == "ct機"


def test_character_map_merges_scripts_in_one_pass():
    character_map = build_character_map(Normalisation())
    assert (
        fold_term("衞生、裏面、裡面、以後、乾燥", character_map) == "卫生、里面、里面、以后、干燥"
    )
    assert fold_term("什么显著的沈阳", character_map) == "什么显著的沈阳"
    assert not character_map.keys() & set(character_map.values())
