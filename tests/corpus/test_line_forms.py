"""Files whose lines are raw, segmented, slashed or tagged in any mixture."""

import pytest

import hanvec

from helpers.sample_text import SENTENCES, decode_annotations, decode_lines, prepare_file

# The segmenter would give other tokens.
WORD_LISTS = [
    line.split() for line in ["医生在 医院 里 给 病 人 看病 。", "经济 发展 得 很 快 , 人 民 高兴"]
]
FORMAT_BY_FORM = {
    "segmented": " ".join,
    "slashed": "/".join,
    "spaced slashes": "/ ".join,
    "bars": " | ".join,
    "tagged": lambda words: " ".join(f"{word}/n" for word in words),
}


def prepare_lines(lines, **options):
    return hanvec.prepare(lines, discover_terms=False, **options)


@pytest.mark.parametrize("form", FORMAT_BY_FORM)
@pytest.mark.parametrize(
    "is_raw_flags",
    [
        [False] * 40,
        [False] * 400 + [True] * 200,
        [True] * 400 + [False] * 10,
        [False] * 200 + [True] + [False] * 200,
        [False, True, True] * 50,
    ],
    ids=["pure", "raw end", "short end", "one raw line", "alternating"],
)
def test_each_line_is_read_in_its_own_form(form, is_raw_flags):
    raw_tokens = decode_lines(prepare_lines(SENTENCES))
    lines = []
    expected_tokens = []
    for index, is_raw in enumerate(is_raw_flags):
        words = WORD_LISTS[index % 2]
        lines.append(SENTENCES[index % 7] if is_raw else FORMAT_BY_FORM[form](words))
        expected_tokens.append(raw_tokens[index % 7] if is_raw else words)
    assert decode_lines(prepare_lines(lines)) == expected_tokens


def test_short_raw_lines_after_segmented_ones_are_segmented():
    corpus = prepare_lines([" ".join(WORD_LISTS[0])] * 100 + ["今天天气不错", "你好吗"] * 10)
    assert max(map(len, corpus.tokens)) <= 4


def test_long_words_in_segmented_text_are_kept():
    word_lists = [*WORD_LISTS * 20, ["中华人民共和国"], ["看", "溃疡性结肠炎" * 6, "的", "医生"]]
    assert decode_lines(prepare_lines(map(" ".join, word_lists))) == word_lists


def test_raw_line_in_tagged_text_leaves_the_other_tags():
    corpus = hanvec.prepare([FORMAT_BY_FORM["tagged"](WORD_LISTS[0])] * 50 + SENTENCES[:1])
    tag_by_word = {word: tag for word, tag, _, _ in decode_annotations(corpus)}
    assert (tag_by_word["医院"], tag_by_word["市场"]) == ("n", "_")


def test_keywords_and_alternatives_in_raw_text_stay_raw():
    assert prepare_lines([*SENTENCES, "女装 夏季 新款 长裙", "黑色/白色/红色/蓝色"] * 9).forms == (
        "raw",
    )


def test_conversation_markers_are_removed(tmp_path):
    content = "E\nM 你/好/吗/\nM 我/很/好/\nE\nM 好/好 的/\n"
    expected_tokens = [list("你好吗"), list("我很好"), list("好好的")]
    assert decode_lines(prepare_file(tmp_path, content, "chat.conv")) == expected_tokens


def test_declared_form_applies_to_every_line():
    corpus = prepare_lines([" ".join(WORD_LISTS[0]), SENTENCES[0]], input="segmented")
    assert list(map(len, decode_lines(corpus))) == [8, 1]
