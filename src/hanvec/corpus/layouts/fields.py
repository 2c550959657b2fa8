"""Choosing which columns, keys or elements of a file's records contain its text."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from hanvec.corpus.layouts.records import Source
from hanvec.text.normalisation import find_han_characters, has_han

DEFAULT_TEXT_FIELDS = ("text", "content", "body", "sentence", "review", "正文", "内容", "文本")
"""Without the option `field`, the first of these that contains Chinese is the only one read."""
SAMPLE_RECORD_COUNT = 200

# Fields with these names are text even if their values are short.
is_text_name = re.compile(
    r"(?i)(.*[ _-])?(text|content|body|sentence|review|comment|message|query|question|answer"
    r"|(content)?title|headline|summary|paragraph|utterance|response)s?[ _-]?[\dab]?"
    r"|(.{0,4}(正文|[内內]容|文本|句子|[评評][论論]|消息|[问問][题題]|回答|答案|[标標][题題]|摘要))\d?"
).fullmatch
is_metadata_name = re.compile(
    r"(?i)(.*[ _-])?(id|docno|index|url|date|time|label|tag|keyword|cat(egory)?|class|type|source"
    r"|author|user|(user|nick) ?name|speaker|role)s?|.{0,4}([序编編][号號]|[类類][别別型]|分[类類]"
    r"|[标標][签籤]|[关關][键鍵][词詞]|[来來]源|作者|用[户戶]名?|[昵暱][称稱]|姓名|日期|[时時][间間])"
).fullmatch
has_sentence_punctuation = re.compile("[，。！？；,!?]").search

_MIN_PROSE_HAN_COUNT = 6
_MIN_PUNCTUATED_FRACTION = 0.3
# A field in which each value occurs this often on average is a category.
_MIN_CATEGORY_REPETITIONS = 5
_MAX_CATEGORY_HAN_COUNT = 10
_MAX_REPORTED_FIELD_COUNT = 20


def is_known_name(name: str) -> bool:
    """Return whether `name` is a usual name of a text field or of a metadata field."""
    return bool(is_text_name(name) or is_metadata_name(name))


def _has_sentences(values: Sequence[str]) -> bool:
    punctuated_fraction = fmean(bool(has_sentence_punctuation(value)) for value in values)
    return punctuated_fraction >= _MIN_PUNCTUATED_FRACTION


def _get_mean_han_count(values: Sequence[str]) -> float:
    return fmean(len(find_han_characters(value[:200])) for value in values)


def _is_category(values: Sequence[str]) -> bool:
    """Return whether the Chinese `values` are a few short phrases that recur."""
    return (
        len(values) >= _MIN_CATEGORY_REPETITIONS * len(set(values))
        and _get_mean_han_count(values) <= _MAX_CATEGORY_HAN_COUNT
        and not _has_sentences(values)
    )


def _is_prose(values: Sequence[str]) -> bool:
    """Return whether the Chinese `values` are sentences or titles, and not labels or names."""
    is_long = _get_mean_han_count(values) >= _MIN_PROSE_HAN_COUNT
    return _has_sentences(values) or (is_long and not _is_category(values))


def select_chinese_values(values_by_name: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Return the values of each field that contain Chinese, omitting fields that have none."""
    return {
        name: chinese_values
        for name, values in values_by_name.items()
        if (chinese_values := list(filter(has_han, values)))
    }


def _remove_categories(chinese_values: Mapping[str, Sequence[str]]) -> Collection[str]:
    """Return the fields that are not categories, if any has sentences, and otherwise all fields.

    A name does not settle this: a column named review may have the categories 好评 and 差评.
    """
    if not any(map(_has_sentences, chinese_values.values())):
        return chinese_values
    return [name for name, values in chinese_values.items() if not _is_category(values)]


def find_label_fields(values_by_name: Mapping[str, Sequence[str]]) -> set[str]:
    """Return the fields of a sample whose Chinese values are labels or names, and not its text."""
    chinese_values = select_chinese_values(values_by_name)
    names = [name for name in _remove_categories(chinese_values) if not is_metadata_name(name)]
    text_names = (
        [name for name in names if is_text_name(name) or _is_prose(chinese_values[name])]
        or names
        or [name for name, values in chinese_values.items() if not _is_category(values)]
    )
    return set(chinese_values).difference(text_names)


def find_default_field(values_by_name: Mapping[str, Sequence[str]]) -> str | None:
    """Return the first of DEFAULT_TEXT_FIELDS that has Chinese text in a sample, or else None.

    If no field of the sample has Chinese, the name alone decides.
    """
    candidates = _remove_categories(select_chinese_values(values_by_name)) or values_by_name
    return next((name for name in DEFAULT_TEXT_FIELDS if name in candidates), None)


class UnreadFields:
    """Counts the Chinese values in the fields of `source` that are not read."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._value_counts: Counter[str] = Counter()
        self._char_counts: Counter[str] = Counter()

    def add_value(self, name: str, value: str) -> None:
        """Count `value`, of the field `name`, if it contains Chinese."""
        if value.isascii() or not has_han(value):
            return
        if name not in self._value_counts and len(self._value_counts) >= _MAX_REPORTED_FIELD_COUNT:
            name = "..."
        self._value_counts[name] += 1
        self._char_counts[name] += len(value)

    def record_counts(self) -> None:
        """Add the counts to the report, with a warning for prose that the user did not deselect."""
        for name, count in self._value_counts.items():
            is_prose = self._char_counts[name] >= _MIN_PROSE_HAN_COUNT * count
            is_unexpected = is_prose and not (self._source.fields or is_metadata_name(name))
            self._source.report.record(
                f"values of the field {name!r:.60}",
                self._source.name,
                "warning" if is_unexpected else "info",
                "to read them, repeat field (--field) for each text field" if is_unexpected else "",
                count,
            )
