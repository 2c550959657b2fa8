"""Hard-wrapped text."""

import random
import textwrap

import pytest

from helpers.sample_text import SENTENCES, decode_lines, decode_text, normalise_lines, prepare_file


def generate_paragraphs(count=30):
    rng = random.Random(0)
    return ["".join(rng.choices(SENTENCES, k=rng.randint(1, 6))) for _ in range(count)]


def wrap_text(text, width):
    return [text[start : start + width] for start in range(0, len(text), width)]


@pytest.mark.parametrize("width", [15, 26, 40])
@pytest.mark.parametrize(
    ("indent", "line_separator", "paragraph_separator"),
    [
        ("　　", "\n", "\n"),
        ("", "\r\n", "\r\n\r\n"),
        ("　　", "\n\n", "\n\n"),
        ("", "\n  ", "\n\n  "),
    ],
    ids=["indented", "blank lines", "double-spaced", "margin"],
)
def test_paragraphs_are_rejoined(tmp_path, width, indent, line_separator, paragraph_separator):
    paragraphs = generate_paragraphs()
    content = paragraph_separator.join(
        line_separator.join(wrap_text(indent + paragraph, width)) for paragraph in paragraphs
    )
    corpus = prepare_file(tmp_path, "  " * line_separator.endswith(" ") + content)
    assert decode_text(corpus) == normalise_lines(paragraphs)


def test_truncated_lines_of_equal_length_stay_separate(tmp_path):
    lines = [paragraph[:31] for paragraph in generate_paragraphs()]
    assert decode_text(prepare_file(tmp_path, "\n".join(lines))) == normalise_lines(lines)


def test_input_overrides_the_detection(tmp_path):
    lines = wrap_text("".join(SENTENCES), 20)
    assert len(decode_lines(prepare_file(tmp_path, "\n".join(lines), input="raw"))) == len(lines)
    assert len(decode_lines(prepare_file(tmp_path, "\n".join(lines[:2]), input="wrapped"))) == 1


def test_paragraphs_that_are_wrapped_at_spaces_are_rejoined(tmp_path):
    paragraphs = generate_paragraphs()
    paragraphs[::5] = [paragraph.replace("，", "， ") for paragraph in paragraphs[::5]]
    content = "\n\n".join(textwrap.fill(paragraph, 30) for paragraph in paragraphs)
    assert decode_text(prepare_file(tmp_path, content)) == normalise_lines(paragraphs)


def test_wrapping_is_detected_among_short_paragraphs(tmp_path):
    paragraphs = [
        line for paragraph in generate_paragraphs(60) for line in [paragraph, *["“好。”"] * 9]
    ]
    content = "\n".join(line for text in paragraphs for line in wrap_text(f"　　{text}", 30))
    assert decode_text(prepare_file(tmp_path, content)) == normalise_lines(paragraphs)


def test_one_word_across_a_line_break_is_not_evidence(tmp_path):
    lines = ["装修专用环保乳胶漆面", "包邮家用不锈钢热水壶"]
    lines += ["儿童益智拼装积木玩具", "户外折叠便携野餐桌椅", "纯棉四件套床单被套"]
    assert decode_text(prepare_file(tmp_path, "\n".join(lines))) == lines
