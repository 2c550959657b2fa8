"""Unicode normalisation and script conversion, applied to both corpora and queries."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

from hanvec.core.types import CaseMode, ScriptMode
from hanvec.text.markup import remove_markup
from hanvec.text.scripts import convert_to_simplified, merge_scripts

MAX_WORD_LENGTH = 100
HAN_RANGES = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
"""The code point ranges of Han characters, for a character class of a regular expression."""
find_han_characters = re.compile(f"[{HAN_RANGES}]").findall
"""Return the list of Han characters in a string."""
has_han = re.compile(f"[{HAN_RANGES}]").search
"""Return a match if a string contains a Han character, and otherwise None."""
has_letter = re.compile(f"[{HAN_RANGES}]|[^\\W\\d_]").search
"""Return a match if a string contains a Han character or a letter, and otherwise None."""

# Control characters, zero-width and direction marks, variation selectors and lone surrogates.
_INVISIBLE_RANGES = (
    "\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
)
_RADICAL_AND_STROKE_RANGES = "\u2e80-\u2fdf\u31c0-\u31ef"
_INVISIBLE_OR_CONFUSABLE = re.compile(f"[{_INVISIBLE_RANGES}{_RADICAL_AND_STROKE_RANGES}]")
_FULL_WIDTH_REPLACEMENTS = [
    (symbol, unicodedata.normalize("NFKC", symbol)) for symbol in "，：；！？（）…％\u3000"
]
# A control character that `normalise_text` removes, so no normalised word contains it.
_WORD_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Normalisation:
    """The rules that decide which spellings are one word. Corpora and models store them."""

    script: ScriptMode = "merge"
    case: CaseMode = "fold"
    version: int = 2
    """The revision of the fixed rules. Format version 1 was normalised with revision 1."""

    def clean_text(self, text: str) -> str:
        """Return the raw `text` without markup, and normalised as by `normalise_text`."""
        return normalise_text(remove_markup(text) if self.version >= 2 else text)

    def to_metadata(self) -> dict[str, Any]:
        """Return the rules under their keys in a manifest."""
        return {"script": self.script, "case": self.case, "normalisation_version": self.version}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        """Invert `to_metadata`. Format version 1 has only the key "script"."""
        return cls(
            metadata["script"],
            metadata.get("case", "keep"),
            metadata.get("normalisation_version", 1),
        )


@cache
def _load_confusables() -> dict[str, str]:
    """Return the equivalent ideograph of each radical or stroke symbol that has one."""
    text = (files("hanvec.text") / "data/confusables.tsv").read_text("utf-8")
    return {line[0]: line[2] for line in text.splitlines()}


def _replace_confusable(match: re.Match[str]) -> str:
    """Return the ideograph for a radical or stroke symbol, or "" for an invisible character.

    A symbol with no equivalent ideograph is returned unchanged.
    """
    symbol = match[0]
    is_radical_or_stroke = "\u2e80" <= symbol <= "\u31ef"
    return _load_confusables().get(symbol, symbol if is_radical_or_stroke else "")


def normalise_text(text: str) -> str:
    """Return `text` in NFKC, with radical symbols as ideographs and no invisible characters."""
    text = _INVISIBLE_OR_CONFUSABLE.sub(_replace_confusable, text)
    # NFKC is many times faster on a line that is already normalised. Most lines differ from their
    # normal form only by full-width punctuation, so that is replaced first.
    for symbol, replacement in _FULL_WIDTH_REPLACEMENTS:
        text = text.replace(symbol, replacement)
    return "\n".join([unicodedata.normalize("NFKC", line) for line in text.split("\n")])


def normalise_word(word: str) -> str:
    """Return `word` normalised, with _ for inner whitespace, which delimits vector files."""
    return "_".join(normalise_text(word).split())


def normalise_words(words: Sequence[str]) -> list[str]:
    """Return `normalise_word` of each of `words`, many times faster than separate calls."""
    text = "\n".join([word.replace("\n", " ") for word in words])
    return ["_".join(word.split()) for word in normalise_text(text).split("\n")[: len(words)]]


def fold_case(text: str) -> str:
    """Return `text` in lower case, with the same length and no context-dependent letters."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def canonicalise_words(words: Sequence[str], normalisation: Normalisation) -> list[str]:
    """Return a key for each of the normalised `words` that all spellings of that word share.

    The key is simplified if `normalisation` merges scripts, and in lower case if it folds case.
    """
    if normalisation.script == "merge":
        words = merge_scripts(words) if normalisation.version >= 2 else simplify_words(words)
    if normalisation.case == "fold" and words:
        return fold_case(_WORD_SEPARATOR.join(words)).split(_WORD_SEPARATOR)
    return list(words)


def simplify_words(words: Sequence[str]) -> list[str]:
    """Return the simplified spelling of each of the normalised `words`."""
    return (
        convert_to_simplified(_WORD_SEPARATOR.join(words)).split(_WORD_SEPARATOR) if words else []
    )
