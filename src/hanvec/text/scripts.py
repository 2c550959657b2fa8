"""Conversion of traditional spellings to simplified ones, for word keys and for segmentation."""

import re
from collections.abc import Sequence
from functools import cache

from opencc import OpenCC

# t2s keeps these characters in the phrases of its dictionary, which it matches only in their
# traditional spelling: 蕭乾 becomes 萧乾, but 萧乾 becomes 萧干. They are replaced everywhere, so
# that both spellings have one key. t2s never replaces 著, which Taiwan writes for 着.
_KEY_REPLACEMENTS = dict(
    zip(
        "著乾徵薹於昇陞吒麽祕甦釐脩蒐剋氾劄谿扞袷锺",
        "着干征苔于升升咤么秘苏厘修搜克泛札溪捍夹钟",
        strict=True,
    )
)
# The contexts in which a character of `_KEY_REPLACEMENTS` has a meaning that its replacement does
# not have. Each pattern matches at the index of that character, in simplified text.
_DISTINCT_CONTEXTS = {
    # zhù (notable, to write), as opposed to zhe, zháo and zhuó.
    "著": re.compile(
        r"""
        (?<![随沿朝])(?<!意味|标志|象征|紧接).(?:名|作(?![为用战])|称|述|录(?![音影像取])|者|书立)
        | (?<=[显土卓昭巨钜名原专论编译撰遗拙合所])
          (?<![凸彰]显)(?<![讨谈议争评]论)(?<![配结混融迎符掺]合).(?![陆手])
        | (?<=微知). | ^.书$ | (?<!\w).有
        """,
        re.MULTILINE | re.VERBOSE,
    ),
    # qián (the trigram, and in names), as opposed to gān (dry).
    "乾": re.compile(
        r"^.$|.(?:[坤隆卦元嘉陵县州宅]|清[宫门]|[转倒]坤|夕惕)|(?<=[康雍萧承]).", re.MULTILINE
    ),
    # zhǐ (a musical note), as opposed to zhēng.
    "徵": re.compile(r"^.$|.羽|(?<=[角变]).", re.MULTILINE),
    # tái (a flower stalk), as opposed to 苔 (moss).
    "薹": re.compile(r"^.$|(?<=[蒜菜芸抽]).", re.MULTILINE),
}
_AMBIGUOUS_CHARACTER = re.compile(f"[{''.join(_DISTINCT_CONTEXTS)}]")
# Characters that the conversion may replace, but that are no evidence of traditional text.
_SHARED_CHARACTERS = "著乾徵薹昇吒沈"
_SHARED_CHARACTER = re.compile(f"[{_SHARED_CHARACTERS}]")
# Text that was converted from Taiwan's script character by character still has 著 for 着.
_UNCONVERTED_PARTICLE = re.compile("[随接沿顺凭带穿戴跟看活过附有味]著(?![名作称述])")
# A control character, which no normalised word contains.
_ESCAPED_NEWLINE = "\x1e"


@cache
def _load_script_converter() -> OpenCC:
    return OpenCC("t2s", include_tofu_risk_dictionaries=False)


def convert_to_simplified(text: str) -> str:
    """Return `text` with its traditional characters converted to simplified ones by OpenCC."""
    return str(_load_script_converter().convert(text))


def _convert_preserving_length(text: str) -> str:
    """Return `convert_to_simplified` of each line, or the line itself if its length changes."""
    converted_text = convert_to_simplified(text)
    if len(converted_text) == len(text):
        return converted_text
    if "\n" not in text:
        return text
    return "\n".join([_convert_preserving_length(line) for line in text.split("\n")])


def _restore_distinct_characters(text: str, converted_text: str) -> str:
    """Return `converted_text` with the characters of `text` that are in `_DISTINCT_CONTEXTS`."""
    pieces = []
    start = 0
    for match in _AMBIGUOUS_CHARACTER.finditer(text):
        character, index = match[0], match.start()
        if _DISTINCT_CONTEXTS[character].match(converted_text, index):
            pieces += [converted_text[start:index], character]
            start = index + 1
    return "".join([*pieces, converted_text[start:]])


def merge_scripts(words: Sequence[str]) -> list[str]:
    """Return a key for each of `words` that its simplified and traditional spellings share.

    A key has the length of its word. It is usually, but not always, the simplified spelling. The
    words must be normalised.
    """
    if not words:
        return []
    # The context patterns treat each word as a line, so a newline token is escaped.
    text = "\n".join([word.replace("\n", _ESCAPED_NEWLINE) for word in words])
    keys = _convert_preserving_length(text)
    for character, replacement in _KEY_REPLACEMENTS.items():
        keys = keys.replace(character, replacement)
    keys = _restore_distinct_characters(text, keys)
    return [key.replace(_ESCAPED_NEWLINE, "\n") for key in keys.split("\n")]


def _is_simplified(line: str, converted_line: str) -> bool:
    """Return whether `line` has simplified-only characters and no traditional-only ones."""
    # GB 2312 encodes simplified characters and Big5 traditional ones, both in two bytes.
    return len(line.encode("gb2312", "ignore")) > len(line.encode("big5", "ignore")) and all(
        character == converted or character in _SHARED_CHARACTERS
        for character, converted in zip(line, converted_line, strict=True)
    )


def _resolve_shared_characters(line: str, converted_line: str) -> str:
    """Return `line` if it is simplified, and otherwise `converted_line` with 著 and 乾 resolved."""
    if _is_simplified(line, converted_line) and not _UNCONVERTED_PARTICLE.search(line):
        return line
    return _restore_distinct_characters(line, converted_line.replace("著", "着"))


def simplify_for_segmentation(text: str) -> str:
    """Return the normalised `text` in simplified characters, with the same length.

    Unlike `convert_to_simplified`, this converts Taiwan's 著 to 着, and leaves 乾 in a line of
    simplified text. The conversion of a word therefore depends on the rest of its line.
    """
    converted_text = _convert_preserving_length(text)
    if not _SHARED_CHARACTER.search(text):
        return converted_text
    return "\n".join(
        [
            _resolve_shared_characters(line, converted)
            if _SHARED_CHARACTER.search(line)
            else converted
            for line, converted in zip(text.split("\n"), converted_text.split("\n"), strict=True)
        ]
    )


def _convert_words(words: Sequence[str]) -> list[str]:
    return _convert_preserving_length("\n".join(words)).split("\n")[: len(words)]


def simplify_unshared_characters(words: Sequence[str]) -> list[str]:
    """Return `words` simplified, except for the characters that simplified text also uses."""
    return [
        "".join(
            character if character in _SHARED_CHARACTERS else converted_character
            for character, converted_character in zip(word, converted_word, strict=True)
        )
        if _SHARED_CHARACTER.search(word)
        else converted_word
        for word, converted_word in zip(words, _convert_words(words), strict=True)
    ]


def list_segmentation_spellings(words: Sequence[str]) -> list[str]:
    """Return each spelling that `simplify_for_segmentation` may give to one of `words`."""
    ambiguous_words = list(filter(_SHARED_CHARACTER.search, words))
    return [
        *_convert_words(words),
        *simplify_unshared_characters(ambiguous_words),
        *(word.replace("著", "着") for word in _convert_words(ambiguous_words)),
    ]
