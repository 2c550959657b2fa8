"""The terms that each analyser accepts in a synonym rule, and how they must be written.

Lucene rejects a whole synonym file if the analyser removes a token from the start or the middle of
any term. A removal from the end is accepted, but changes the meaning: `C++` becomes `c`.
"""

import re
import unicodedata
from typing import get_args

from hanvec.core.types import Analyzer
from hanvec.text.normalisation import has_letter

HAN_RANGES = "\u3400-\u4db5\u4e00-\u9fd5\U00020000-\U0002a6d6"
"""The Han characters of Unicode 9, which the tokenizers of Lucene 8 know, except 〇."""
_ACCENTED_RANGES = "À-ÖØ-öø-ɏ"
ALPHABET_RANGES = f"A-Za-z{_ACCENTED_RANGES}Α-ΡΣ-Ωά-ωЁА-яё가-힣"
"""Latin, Greek, Cyrillic and Hangul."""
HIRAGANA_RANGES = "ぁ-ゖ"
KATAKANA_RANGES = "ァ-ヺー"
LETTER_RANGES = f"0-9{ALPHABET_RANGES}{HIRAGANA_RANGES}{KATAKANA_RANGES}{HAN_RANGES}"
"""The characters that neither the standard tokenizer nor smartcn removes."""

# The patterns are compiled on first use, since the Han ranges would slow down the import.
_PLAIN_TERM_PATTERN = f"[{LETTER_RANGES} ]+"
# Punctuation that only separates or encloses the parts of a term.
_DELIMITED_TERM_PATTERN = f"[(《]?[{LETTER_RANGES}〇](?:.*[{LETTER_RANGES}〇])?[)》.]?"
_NON_LETTER_PATTERN = f"[^{LETTER_RANGES} ]"

_IK_CJK_RANGES = f"{HAN_RANGES}{HIRAGANA_RANGES}{KATAKANA_RANGES}가-힣"
# IK keeps connectors in a token that starts with an ASCII letter or digit, as in `c++`.
_IK_TOKEN_PATTERN = "[0-9a-z][0-9a-z#&+.@_-]*"
_IK_TRAILING_CONNECTORS_PATTERN = r"(?<=[0-9A-Za-z])[#+]+$"
_IK_DISCARDED_LETTER_PATTERN = f"[^\\W_0-9A-Za-z{_IK_CJK_RANGES}]"
# IK discards accented letters too, but the rest of a word such as `Nestlé` still identifies it.
_LONG_LATIN_WORD_PATTERN = f"[A-Za-z{_ACCENTED_RANGES}]*[A-Za-z]{{3}}[A-Za-z{_ACCENTED_RANGES}]*"
_IK_DICTIONARY_TERM_PATTERN = f"(?=.*[{_IK_CJK_RANGES}])[0-9A-Za-z{_IK_CJK_RANGES}]+"
# Lucene's English stop words, which IK removes inside its tokenizer.
_IK_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be but by for if in into is it no not of on or such that the their "
        "then there these they this to was will with",
    )
)


def is_ik_dictionary_term(term: str) -> bool:
    """Return whether IK needs and can use a dictionary entry to keep `term` as one token."""
    return bool(re.fullmatch(_IK_DICTIONARY_TERM_PATTERN, term))


def _has_only_separators(term: str) -> bool:
    """Return whether `term` consists of letters, and of punctuation that is not part of a name."""
    return bool(re.fullmatch(_DELIMITED_TERM_PATTERN, term)) and all(
        character == "〇" or unicodedata.category(character)[0] in "PS"
        for character in re.findall(_NON_LETTER_PATTERN, term)
    )


def _is_kept_by_ik(term: str, has_dictionary: bool) -> bool:
    if not _has_only_separators(re.sub(_IK_TRAILING_CONNECTORS_PATTERN, "", term)):
        return False
    if re.search(_IK_DISCARDED_LETTER_PATTERN, re.sub(_LONG_LATIN_WORD_PATTERN, "", term)):
        return False
    if not has_dictionary:
        # ik_max_word also emits each run of letters, such as the stop word in `A4`.
        return _IK_STOP_WORDS.isdisjoint(re.findall("[a-z]+", term.lower()))
    tokens = re.findall(_IK_TOKEN_PATTERN, term.lower())
    return is_ik_dictionary_term(term) or _IK_STOP_WORDS.isdisjoint(tokens)


def _format_term(term: str, analyzer: Analyzer | None, has_dictionary: bool) -> str | None:
    """Return `term` as it is written in a rule for `analyzer`, or None if it cannot be."""
    match analyzer:
        case "whitespace":
            is_kept = bool(has_letter(term) or re.fullmatch(_PLAIN_TERM_PATTERN, term))
        case "standard":
            is_kept = _has_only_separators(term)
        case "ik":
            is_kept = _is_kept_by_ik(term, has_dictionary)
        case "smartcn":
            # smartcn makes a stop word of each punctuation mark, and of 〇.
            is_kept = _has_only_separators(term) and "〇" not in term
            term = " ".join(re.sub(_NON_LETTER_PATTERN, " ", term).split())
        case None:
            is_kept = bool(re.fullmatch(_PLAIN_TERM_PATTERN, term)) and _is_kept_by_ik(term, False)
    return term if is_kept else None


def list_rule_terms(
    word: str, analyzer: Analyzer | None, *, has_dictionary: bool = False
) -> list[str]:
    """Return the terms that stand for `word` in a rule; none if `analyzer` would damage it.

    An underscore in `word` is either a space (`New_York`) or literal (`max_len`), so both are
    returned where the analyser allows it.

    Args:
        word: A normalised word.
        analyzer: The search engine's tokenizer; None for terms that every tokenizer accepts.
        has_dictionary: Whether IK runs as ik_smart, with a dictionary of the exported terms.
    """
    spaced_term = _format_term(" ".join(word.replace("_", " ").split()), analyzer, has_dictionary)
    if spaced_term is None:  # the exported chains turn the literal spelling into this one
        return []
    literal_term = _format_term(word, analyzer, has_dictionary) if "_" in word else None
    return list(dict.fromkeys(filter(None, [spaced_term, literal_term])))


def is_supported(
    word: str, analyzer: Analyzer | None = None, *, has_dictionary: bool = False
) -> bool:
    """Return whether `list_rule_terms` has a term for `word`."""
    return bool(list_rule_terms(word, analyzer, has_dictionary=has_dictionary))


def list_supporting_analyzers(word: str) -> list[Analyzer]:
    """Return the analysers for which a Solr file can contain `word`."""
    return [analyzer for analyzer in get_args(Analyzer) if is_supported(word, analyzer)]
