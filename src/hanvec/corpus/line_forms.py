"""Detecting whether text is raw, segmented or tagged.

A sample decides the form of a chunk. A line has another form only on clear evidence, because raw
text may use spaces as punctuation, and a line of segmented text may be one word.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from hanvec.text.normalisation import HAN_RANGES, normalise_text

LineForm = Literal["raw", "segmented", "slashed", "tagged"]
"""Segmented text has spaces between its words, and slashed text has / or |."""

TAG_PATTERN = r"[/_]([A-Za-z]{1,8}[0-9]?)(?:\]/?[A-Za-z]{1,8})?(?=\s|$)"
"""Captures the tag in /vn or _VV. A phrase's closing bracket and tag may follow, as in /n]nt."""

_HAN = f"[{HAN_RANGES}]"
# Captures the separator, possibly empty, between two consecutive Han characters of a line.
_HAN_PAIR_GAP = re.compile(f"{_HAN}(?=([^\\S\\n]*+(?:[/|][^\\S\\n]*+)?){_HAN})")
_TAG_SUFFIX = re.compile(f"(?<=\\S){TAG_PATTERN}")
_LONG_HAN_RUN = re.compile(f"{_HAN}{{9,}}")
# Few words have this many characters.
_PHRASE = re.compile(f"{_HAN}{{5}}")
_ATTACHED_PUNCTUATION = re.compile(f"{_HAN}[,.;:!?。、]+{_HAN}|{_HAN}{{3}}[,!?。]")
# Lists of keywords have neither words of one character nor separated punctuation.
_ONE_CHARACTER_TOKEN = re.compile(f"[\\s/|](?:{_HAN}|[,!?。、])(?![^\\s/|])")

_SAMPLE_WINDOW_COUNT = 16
_SAMPLE_WINDOW_CHARS = 256
_MIN_TAGGED_TOKEN_FRACTION = 0.6
_MAX_CHARS_PER_TAG = 20
# In segmented text, about half of the pairs of consecutive Han characters are separated by a
# space. In raw text that uses spaces as punctuation, at most a fifth are.
_MIN_SPACED_PAIR_FRACTION = 0.25
_MIN_HAN_PAIR_COUNT = 200

# The limits on the mean length of a token with its separator, and with its tag too.
_MAX_MEAN_WORD_CHARS = 4
_MAX_MEAN_TAGGED_WORD_CHARS = 8
_MIN_TOKEN_COUNT = 4
# Lines of another form are accepted if they are this frequent, or in a run of this length.
_MIN_MIXED_LINE_FRACTION = 0.05
_MIN_RUN_LENGTH = 8
_SAMPLE_STRIDE = 7
_MIN_SAMPLED_LINE_COUNT = 700


def _sample_text(text: str) -> str:
    """Return evenly spaced windows of `text`, joined by spaces, or all of a short `text`."""
    if len(text) <= _SAMPLE_WINDOW_COUNT * _SAMPLE_WINDOW_CHARS:
        return text
    starts = range(0, len(text), len(text) // _SAMPLE_WINDOW_COUNT)
    return " ".join(text[start : start + _SAMPLE_WINDOW_CHARS] for start in starts)


def detect_form(text: str, previous_form: LineForm | None = None) -> LineForm:
    """Return the form of most of `text`.

    Untagged text with too few Han characters to classify gets `previous_form`, if that is given.
    """
    sample = normalise_text(_sample_text(text))
    tag_count = len(_TAG_SUFFIX.findall(sample))
    if (
        tag_count > _MIN_TAGGED_TOKEN_FRACTION * len(sample.split())
        and tag_count > len(sample) / _MAX_CHARS_PER_TAG
    ):
        return "tagged"
    gaps = _HAN_PAIR_GAP.findall(sample)
    if previous_form and len(gaps) < _MIN_HAN_PAIR_COUNT:
        return previous_form
    space_count = sum(map(str.isspace, gaps))
    slash_count = sum(map(bool, gaps)) - space_count
    if slash_count > max(_MIN_SPACED_PAIR_FRACTION * len(gaps), 2 * space_count):
        return "slashed"
    is_segmented = space_count > _MIN_SPACED_PAIR_FRACTION * (len(gaps) - slash_count)
    return "segmented" if is_segmented else "raw"


def _count_slashes(line: str) -> int:
    return line.count("/") + line.count("|")


def _is_typical_line(line: str, form: LineForm) -> bool:
    """Return whether the separators of `line` are as frequent as `form` implies. This is fast."""
    # Counting spaces is faster than splitting, but is wrong for tabs and for runs of spaces.
    has_single_spaces = " " in line and "  " not in line
    token_count = line.count(" ") + 1 if has_single_spaces else len(line.split())
    if form == "segmented":
        return token_count > 1 and len(line) < _MAX_MEAN_WORD_CHARS * token_count
    slash_count = _count_slashes(line)
    if form == "slashed":
        return len(line) < _MAX_MEAN_WORD_CHARS * (slash_count + 1) and slash_count > 0
    is_annotated = 2 * (slash_count + line.count("_")) > token_count
    if form == "tagged":
        return is_annotated and len(line) < _MAX_MEAN_TAGGED_WORD_CHARS * token_count
    token_count = max(token_count, slash_count)
    max_mean_chars = _MAX_MEAN_TAGGED_WORD_CHARS if is_annotated else _MAX_MEAN_WORD_CHARS
    return token_count < _MIN_TOKEN_COUNT or len(line) > max_mean_chars * token_count


def _classify_separated_line(line: str, chunk_form: LineForm) -> LineForm | None:
    """Return the form of `line` in a chunk that is not raw, or None if it may be long words."""
    if _is_typical_line(line, chunk_form):
        return chunk_form
    line = normalise_text(line)
    form = detect_form(line)
    if form != "raw":
        # A line of few tokens may resemble any form, and a tagged chunk reads untagged words too.
        token_count = max(len(line.split()), _count_slashes(line))
        is_compatible = form == "segmented" and chunk_form in ("tagged", "slashed")
        return chunk_form if is_compatible or token_count < _MIN_TOKEN_COUNT else form
    # One long word, among other words, does not make a line raw.
    is_undivided = len(line.split()) == 1 and not _count_slashes(line)
    is_raw = len(_LONG_HAN_RUN.findall(line)) > (0 if is_undivided else 1)
    return "raw" if is_raw or _ATTACHED_PUNCTUATION.search(line) else None


def _classify_separated_lines(lines: Sequence[str], chunk_form: LineForm) -> list[LineForm]:
    """Return the form of each of `lines`, of which most are not raw."""
    forms = [_classify_separated_line(line, chunk_form) for line in lines]
    is_mixed = forms.count("raw") >= _MIN_MIXED_LINE_FRACTION * len(lines)
    resolved_forms: list[LineForm] = []
    for form, group in groupby(forms):
        start = len(resolved_forms)
        stop = start + len(list(group))
        if form:
            resolved_forms += [form] * (stop - start)
            continue
        are_phrases = [bool(_PHRASE.search(line)) for line in lines[start:stop]]
        is_raw_run = (is_mixed and "raw" in forms[max(start - 1, 0) : stop + 1]) or (
            sum(are_phrases) >= max(_MIN_RUN_LENGTH, len(are_phrases) / 2)
        )
        resolved_forms += [
            "raw" if is_raw_run or (is_mixed and is_phrase) else chunk_form
            for is_phrase in are_phrases
        ]
    return resolved_forms


def _classify_raw_line(line: str) -> LineForm:
    """Return the form of `line` in a raw chunk."""
    if _is_typical_line(line, "raw"):
        return "raw"
    line = normalise_text(line)
    form = detect_form(line)
    return form if form == "tagged" or _ONE_CHARACTER_TOKEN.search(line) else "raw"


def _classify_raw_lines(lines: Sequence[str]) -> list[LineForm]:
    """Return the form of each of `lines`, of which most are raw."""
    # A stride below the run length meets every run, and a prime one avoids periodic layouts.
    sample = lines[::_SAMPLE_STRIDE] if len(lines) >= _MIN_SAMPLED_LINE_COUNT else lines
    if all(_classify_raw_line(line) == "raw" for line in sample):
        return ["raw"] * len(lines)
    forms = list(map(_classify_raw_line, lines))
    indices = [index for index, form in enumerate(forms) if form != "raw"]
    is_mixed = len(indices) >= _MIN_MIXED_LINE_FRACTION * len(lines)
    resolved_forms: list[LineForm] = ["raw"] * len(lines)
    stop = 0
    for index in indices:
        if index < stop:
            continue
        # The run extends over neighbours that are too short to be evidence themselves.
        form = forms[index]
        start = index
        while start > stop and detect_form(lines[start - 1]) == form:
            start -= 1
        stop = index + 1
        while stop < len(lines) and (forms[stop] == form or detect_form(lines[stop]) == form):
            stop += 1
        if is_mixed or forms[start:stop].count(form) >= _MIN_RUN_LENGTH:
            resolved_forms[start:stop] = [form] * (stop - start)
    return resolved_forms


def split_by_form(text: str, chunk_form: LineForm) -> Iterator[tuple[str, LineForm]]:
    """Yield the runs of lines in `text` that have one form. `chunk_form` is that of most of it."""
    lines = [line for line in text.split("\n") if line and not line.isspace()]
    if chunk_form == "raw":
        forms = _classify_raw_lines(lines)
    else:
        forms = _classify_separated_lines(lines, chunk_form)
    if forms.count(chunk_form) == len(forms):
        yield text, chunk_form
        return
    # The first line may continue the previous chunk, and the last may continue in the next.
    lines = [f"{line}\n" for line in lines]
    lines[0] = "\n" * text.lstrip(" \t").startswith("\n") + lines[0]
    if not text.rstrip(" \t").endswith("\n"):
        lines[-1] = lines[-1].removesuffix("\n")
    for form, group in groupby(zip(lines, forms, strict=True), lambda pair: pair[1]):
        yield "".join(line for line, _ in group), form
