"""The scripts and letter cases in which a word may be typed into a search engine."""

import re
import string
from functools import cache

from opencc import OpenCC

from hanvec.text.normalisation import Normalisation, normalise_text
from hanvec.text.scripts import convert_to_simplified, simplify_for_segmentation

# Latin and Cyrillic. Greek letters are symbols in Chinese text, where β is never typed as Β.
_CASED_WORD_PATTERN = re.compile("([A-Za-zÀ-ÖØ-Þà-öø-þЁА-яё]+)")
# Shorter words are mostly acronyms, which are not written as `Gdp`.
_MIN_CAPITALISED_LENGTH = 4
# Simplified text uses these in frequent words (显著, 沈阳), which a tokenizer must still recognise.
_UNMAPPED_CHARACTERS = "著沈"


@cache
def _load_converter(configuration: str) -> OpenCC:
    return OpenCC(configuration, include_tofu_risk_dictionaries=False)


def _list_script_variants(word: str) -> list[str]:
    """Return the spellings of `word` in mainland China, Taiwan and Hong Kong."""
    simplified = simplify_for_segmentation(word)
    return [simplified, *(_load_converter(name).convert(simplified) for name in ("s2tw", "s2hk"))]


def _capitalise(word: str) -> str:
    return word.capitalize() if len(word) >= _MIN_CAPITALISED_LENGTH else word


def _list_case_variants(word: str) -> list[str]:
    """Return `word` in lower case, in upper case and capitalised."""
    pieces = _CASED_WORD_PATTERN.split(word)  # the cased words have the odd indices
    return [
        "".join(convert(piece) if index % 2 else piece for index, piece in enumerate(pieces))
        for convert in (str.lower, str.upper, _capitalise)
    ]


def list_variants(word: str, normalisation: Normalisation) -> list[str]:
    """Return `word`, then its other spellings, as far as `normalisation` merges script and case."""
    variants = [word]
    if normalisation.script == "merge":
        variants += _list_script_variants(word)
    if normalisation.case == "fold":
        variants += [cased for variant in variants for cased in _list_case_variants(variant)]
    return list(dict.fromkeys(variants))


def _map_traditional_characters() -> dict[str, str]:
    """Return the simplified form of each traditional character of the Basic Multilingual Plane."""
    characters = [chr(code_point) for code_point in range(0x3400, 0xA000)]
    text = "\n".join(characters)
    conversions = [
        convert_to_simplified(text),
        *(_load_converter(name).convert(text) for name in ("tw2s", "hk2s")),
    ]
    mapping = {}
    for character, standard, *regional in zip(
        characters, *(conversion.split("\n") for conversion in conversions), strict=True
    ):
        # The regional tables also replace characters of simplified text, such as 么.
        candidates = [standard] if character.encode("gb2312", "ignore") else [standard, *regional]
        if simplified := next((other for other in candidates if other != character), None):
            mapping[character] = simplified
    # A replacement may be a traditional character itself, and a filter is applied only once.
    return {
        character: mapping.get(simplified, simplified)
        for character, simplified in mapping.items()
        if character not in _UNMAPPED_CHARACTERS
    }


@cache
def build_character_map(normalisation: Normalisation) -> dict[str, str]:
    """Return the replacements with which an index merges spellings as `normalisation` does.

    They map full-width letters and digits to ASCII and, if scripts are merged, traditional
    characters to simplified ones.
    """
    full_width = [chr(ord(char) + 0xFEE0) for char in string.digits + string.ascii_letters]
    mapping = {character: normalise_text(character) for character in full_width}
    return mapping | (_map_traditional_characters() if normalisation.script == "merge" else {})


def fold_term(term: str, character_map: dict[str, str]) -> str:
    """Return `term` as it is indexed: with `character_map` applied, and in lower case."""
    return "".join(character_map.get(character, character).lower()[0] for character in term)
