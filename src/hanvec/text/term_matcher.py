"""Finding the terms that contain letters, digits, punctuation or spaces in a text."""

import re
from collections import defaultdict
from collections.abc import Iterable

NON_ASCII_LETTER_RANGES = (
    "\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0300-\u036f\u1e00-\u1eff"  # Latin, and combining marks
    "\u0386\u0388-\u03f5\u03f7-\u03ff\u1f00-\u1ffc"  # Greek
    "\u0400-\u0481\u0483-\u052f"  # Cyrillic
)
SEGMENTER_HAN_RANGES = (
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ebef"
)
"""The Han characters that rjieba looks up in its dictionary. They exclude 〇 and 々."""

_ALPHANUMERIC = f"[0-9A-Za-z{NON_ASCII_LETTER_RANGES}]"
# Matches at an offset inside a run of letters and digits, or beside a decimal point.
_INSIDE_RUN = re.compile(rf"(?<={_ALPHANUMERIC}){_ALPHANUMERIC}|(?<=\d)\.\d|(?<=\d\.)\d")
_HAN_PREFIX = re.compile(f"^[{SEGMENTER_HAN_RANGES}]+")


def _make_character_class(characters: Iterable[str]) -> str:
    """Return a regular expression for a superset of `characters` that matches in constant time."""
    # The re module has a bitmap for the Basic Multilingual Plane, but compares other characters
    # one by one.
    basic_characters = "".join({character for character in characters if character <= "\uffff"})
    return f"[{re.escape(basic_characters)}\U00010000-\U0010ffff]"


class TermMatcher:
    """An index of terms, whose search time is independent of their number.

    A term's anchor is its first character that is not Han. A search visits only the anchor
    characters of the text, and looks up the substrings that a term could occupy around each.
    """

    def __init__(self, terms: Iterable[str]) -> None:
        """Index `terms`, each of which has an anchor and at least two characters."""
        self._terms = frozenset(terms)
        # The start and stop of each term relative to its anchor, by the bigram that ends at the
        # anchor or, if the term starts there, by its first bigram.
        extents_by_bigram = defaultdict(set)
        anchors = set()
        for term in self._terms:
            anchor_index = len(term) - len(_HAN_PREFIX.sub("", term))
            bigram_start = max(anchor_index - 1, 0)
            extent = (-anchor_index, len(term) - anchor_index)
            extents_by_bigram[term[bigram_start : bigram_start + 2]].add(extent)
            anchors.add(term[anchor_index])
        self._extents_by_bigram = dict(extents_by_bigram)
        first_class, second_class = (
            _make_character_class(characters) for characters in zip(*extents_by_bigram, strict=True)
        )
        self._anchor_pattern = re.compile(
            f"{_make_character_class(anchors)}(?<![0-9A-Za-z]{{2}})"
            f"(?:(?<={first_class}{second_class})|(?<={first_class})(?={second_class}))"
        )

    def find_spans(self, text: str) -> list[tuple[int, int]]:
        """Return the start and stop of each occurrence, leftmost first and then longest first.

        Occurrences may overlap. Those that would split a run of letters or digits are omitted.
        """
        if not (first_match := self._anchor_pattern.search(text)):
            return []
        spans = set()
        get_extents = self._extents_by_bigram.get
        for match in self._anchor_pattern.finditer(text, first_match.start()):
            index = match.start()
            for bigram in (text[index - 1 : index + 1], text[index : index + 2]):
                for start_offset, stop_offset in get_extents(bigram, ()):
                    start, stop = index + start_offset, index + stop_offset
                    if (
                        text[start:stop] in self._terms
                        and 0 <= start < stop <= len(text)
                        and not _INSIDE_RUN.match(text, start)
                        and not _INSIDE_RUN.match(text, stop)
                    ):
                        spans.add((start, stop))
        return sorted(spans, key=lambda span: (span[0], -span[1]))
