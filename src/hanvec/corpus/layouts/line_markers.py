"""Removing the markers around the text of plain lines, such as labels and subtitle timestamps."""

import re
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

from hanvec.corpus.layouts.records import Source
from hanvec.text.normalisation import HAN_RANGES, has_han

# The lookahead excludes records whose fields are elements.
WIKIEXTRACTOR_PREFIX = re.compile(r'\s*<doc id="[^\n]*>[ \t]*\n(?!\s*<[^\W\d]+>)')
_WIKIEXTRACTOR_TAG = re.compile(r"^(?:<doc id=.*>|</doc>)[ \t]*$", re.MULTILINE)

_SAMPLE_CHARS = 1 << 16
_MIN_LABELLED_LINE_COUNT = 10
_MIN_LABELLED_FRACTION = 0.95
_MIN_LABEL_REPETITIONS = 5
_MIN_MEAN_LINE_CHARS = 12

_LABEL = rf"(?:[{HAN_RANGES}]{{1,4}}|[A-Za-z0-9_.-]{{1,30}})"
_TIMESTAMP = r"\d+:\d\d(?:[:.,]\d+){0,2}"
_STYLE_OVERRIDE = r"\{\\[^{}\n]*+\}"
_CHAT_HEADER = rf"\d{{4}}[-/]\d\d?[-/]\d\d? +{_TIMESTAMP} .{{0,60}}(?:\(\d+\)|<[\w.-]+@[\w.-]+>)$"
_BLOCK_TAG = r"</?(?i:p|s)(?: \w++=[^<>\n]*+)?>"


class LineMarkers(NamedTuple):
    """The markers of one file format."""

    pattern: re.Pattern[str]
    cause: str
    """The name under which markers that contain Chinese are counted."""


# Each key matches the start of a file.
_MARKER_PATTERN_BY_PREFIX = {
    # In a .conv file, E separates conversations, and M starts each message.
    r"(?:E\n)+M ": r"^(?:E$|M(?: |$))",
    # SubRip and WebVTT
    rf"WEBVTT|\s*+\d+ *\n{_TIMESTAMP} *-->": (
        rf"^(?:WEBVTT.*|\d+ *|{_TIMESTAMP} *-->.*)$|{_STYLE_OVERRIDE}"
    ),
    # In SubStation Alpha, the text is the tenth field of a Dialogue line.
    r"\s*+\[Script Info\]": rf"^(?:Dialogue:(?:[^,\n]*+,){{9}}|.+)|{_STYLE_OVERRIDE}|\\[Nnh]",
    # LRC lyrics
    rf"(?:\[[a-z]+:.*\]\s*\n)*+\[{_TIMESTAMP}\]": rf"^\[[a-z]+:.*\] *$|\[{_TIMESTAMP}\]",
    # In QQ's chat export, a line with the time, the sender and the account precedes each message.
    rf"消息记录（此消息记录为文本格式|(?m:{_CHAT_HEADER})": (
        rf"^(?:{_CHAT_HEADER}|消息(?:记录（此消息记录|分组:|对象:).*|=+$)"
    ),
    # In Toutiao's titles, the text follows two ids and a category.
    r"\d+_!_\d+_!_\w+?_!_": r"^\d+_!_\d+_!_\w+?_!_|_!_",
    # fastText's training files
    "__label__": r"(?<!\S)__label__\S*",
    # Paragraphs or sentences in tags, as in the Chinese Treebank. "<s> " is a user's token.
    rf"\s*+(?!<s> ){_BLOCK_TAG}": _BLOCK_TAG,
}
_LABEL_COLUMNS = (
    re.compile(rf"^{_LABEL}\t(?=[^\t\n]*+$)", re.MULTILINE),
    re.compile(rf"\t{_LABEL}$", re.MULTILINE),
)


def _has_label_column(lines: list[str], pattern: re.Pattern[str]) -> bool:
    """Return whether `lines` have two columns, and `pattern` matches a few recurring values."""
    labels = [
        match[0] for line in lines if line.count("\t") == 1 and (match := pattern.search(line))
    ]
    return (
        len(labels) >= max(_MIN_LABELLED_LINE_COUNT, _MIN_LABELLED_FRACTION * len(lines))
        and len(labels) >= _MIN_LABEL_REPETITIONS * len(set(labels))
        and fmean(map(len, lines)) >= _MIN_MEAN_LINE_CHARS
    )


def detect_line_markers(prefix: str) -> LineMarkers | None:
    """Return the markers of the text that starts with `prefix`, or None if it has none."""
    for prefix_pattern, marker_pattern in _MARKER_PATTERN_BY_PREFIX.items():
        if re.match(prefix_pattern, prefix):
            return LineMarkers(re.compile(marker_pattern, re.MULTILINE), "labels and metadata")
    lines = list(filter(None, prefix[:_SAMPLE_CHARS].split("\n")))
    for pattern in _LABEL_COLUMNS:
        if _has_label_column(lines, pattern):
            return LineMarkers(pattern, "values of a column of labels")
    return None


def remove_line_markers(
    fragments: Iterable[str], markers: LineMarkers, source: Source
) -> Iterator[str]:
    """Yield `fragments` with a space for each marker, and report the markers that have Chinese."""
    for fragment in fragments:
        if count := sum(map(bool, map(has_han, markers.pattern.findall(fragment)))):
            source.report.record(markers.cause, source.name, "info", count=count)
        yield markers.pattern.sub(" ", fragment)


def remove_wikiextractor_tags(fragment: str) -> str:
    """Return `fragment` with its <doc> and </doc> lines emptied."""
    return _WIKIEXTRACTOR_TAG.sub("", fragment) if "doc" in fragment else fragment
