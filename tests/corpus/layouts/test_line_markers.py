"""Labels, timestamps and other markers around the text of plain lines."""

import pytest

from helpers.sample_text import (
    SEGMENTED_TEXT,
    SENTENCES,
    TOKENISED_LINES,
    decode_lines,
    decode_text,
    normalise_lines,
    prepare_file,
)

LINES = SENTENCES * 2
# The header, the template of each line, and the number of markers that contain Chinese.
CASE_BY_NAME = {
    "SubRip": ("", "1\r\n00:00:01,000 --> 00:00:02,500\r\n{{\\an8}}<i>{}</i>\r\n\r\n", 0),
    "WebVTT": ("WEBVTT\n\n", "00:01.000 --> 00:02.500 align:start\n{}\n\n", 0),
    "SubStation Alpha": (
        "[Script Info]\nTitle: 字幕\n\n[Events]\n",
        "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{{\\b1}}{}\\N\n",
        1,
    ),
    "LRC": ("[ti:歌名]\n[offset:0]\n", "[00:01.50][01:01.50]{}\n", 1),
    "QQ": ("", "2020-01-02 9:05:03 张三(12345)\n{}\n\n", len(LINES)),
    "Toutiao": ("", "6551_!_102_!_news_culture_!_{}_!_\n", 0),
    "fastText": ("", "__label__a __label__体育 {}\n", len(LINES)),
    "first column": ("", "体育\t{}\n", len(LINES)),
    "last column": ("", "{}\t3\n", 0),
}


@pytest.mark.parametrize("name", CASE_BY_NAME)
def test_markers_are_removed_and_counted(tmp_path, name):
    header, template, expected_count = CASE_BY_NAME[name]
    corpus = prepare_file(tmp_path, header + "".join(map(template.format, LINES)))
    assert decode_text(corpus) == normalise_lines(LINES)
    assert sum(corpus.skipped.values()) == expected_count


def test_sentence_tags_are_removed_from_segmented_text(tmp_path):
    content = "".join(f"<S ID=1>\n{line}\n</S>\n" for line in SEGMENTED_TEXT.splitlines())
    assert decode_lines(prepare_file(tmp_path, content)) == TOKENISED_LINES


@pytest.mark.parametrize(
    ("first_cells", "options"),
    [
        (["体育"] * len(LINES), {"input": "raw"}),
        (["感冒了怎么办"] * len(LINES), {}),
        ([line[index : index + 2] for index in (0, 2) for line in SENTENCES], {}),
    ],
    ids=["declared raw", "repeated query", "distinct words"],
)
def test_other_columns_are_kept(tmp_path, first_cells, options):
    lines = [f"{cell}\t{line}" for cell, line in zip(first_cells, LINES, strict=True)]
    corpus = prepare_file(tmp_path, "\n".join(lines), **options)
    assert decode_text(corpus) == normalise_lines(lines)
