import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanvec.text.markup import remove_markup


@pytest.mark.parametrize(
    "markup",
    [
        "<br>",
        "<BR />",
        "<P>",
        "</span>",
        "<o:p>",
        "<!-- 注释 -->",
        "<!DOCTYPE html>",
        "<font color=red size=2>",
        "<td nowrap class='x'>",
        '<a href="https://example.org/?a=1&amp;b=2" title="甲>乙 &quot;丙&quot;">',
        '<custom-card id="1">',
        "&lt;br&gt;",
        "&amp;lt;br/&amp;gt;",
        "&amp;nbsp;",
        "&#10;",
        "&#x0D;",
        "&NewLine;",
        "https://example.org/a_(b)?c=1&amp;d=%E4#e",
        "HTTP：//EXAMPLE.ORG/",
        "www.example.org",
    ],
)
def test_markup_becomes_a_space(markup):
    assert remove_markup(f"上文{markup}下文") == "上文 下文"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("等等&hellip;", "等等…"),
        ("&#20013;&#x6587;", "中文"),
        ("AT&amp;T;", "AT&T;"),
        ("&amp;amp;", "&"),
        ("&lt;红楼梦&gt;", "<红楼梦>"),
        ("<b>粗体</b>", " 粗体 "),
        ("(见http://example.org/a),然后", "(见 ),然后"),
        ("见http://example.org.\n下一行", "见 .\n下一行"),
    ],
)
def test_surrounding_text_is_kept(text, expected):
    assert remove_markup(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a<b",
        "a<b and c>d",
        "<3",
        "<红楼梦>",
        "p<0.05 且 n>30",
        "List<T>",
        "List<B>",
        "Set<Label>",
        "<PDCA>",
        "<A Short Title>",
        "AT&T",
        "R&D;",
        "&copy 2020",
        "&copyright;",
        "awww.so.cute",
        '<a\nhref="x">',
        '<a href="x\ny">',
    ],
)
def test_text_without_markup_is_unchanged(text):
    assert remove_markup(text) == text


FRAGMENTS = '\n|<a|<!--|-->|>| b=|"|&|amp;|#10;|#13;|lt;|http://|www.|x.y|字'.split("|")


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_lines_are_independent(text):
    assert remove_markup(text).split("\n") == [remove_markup(line) for line in text.split("\n")]


@pytest.mark.parametrize("prefix", ["", "<a", "<a b=", "&", "http://"])
@pytest.mark.parametrize("unit", ["<a ", " ", "a", ' b="', "b=", "amp;", "<!--", "www.", ".", "(a"])
def test_repetitive_input_takes_linear_time(prefix, unit):
    text = prefix + unit * 100_000
    start_time = time.process_time()
    remove_markup(text)
    assert time.process_time() - start_time < 2
