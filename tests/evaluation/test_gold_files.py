"""Parsing gold files."""

import pytest

from hanvec.core.errors import InputError
from hanvec.evaluation.gold_files import ScoredPairs, read_gold_file, read_word_pairs

SCORED_PAIRS = [
    ("医生", "护士", 9.5),
    ("足球", "篮球", 8.0),
    ("河流", "银行", 1.5),
    ("湖泊", "海洋", 7.0),
    ("医院", "裁判", 2.0),
    ("医药", "药品", 9.0),
    ("xyz", "河流", 0.5),
]
TSV_TEXT = "".join(f"{first}\t{second}\t{score}\n" for first, second, score in SCORED_PAIRS)
QUOTED_CSV_TEXT = "".join(
    f'"{first}","{second}","{score}"\n' for first, second, score in SCORED_PAIRS
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        pytest.param(TSV_TEXT, "utf-8", id="tsv"),
        pytest.param(TSV_TEXT.replace("\t", "  "), "gbk", id="spaces"),
        pytest.param(
            "word1,word2,score\r\n" + TSV_TEXT.replace("\t", ",").replace("\n", "\r\n"),
            "utf-8-sig",
            id="csv",
        ),
        pytest.param(
            "# from a paper\n\n" + TSV_TEXT.replace("\t", " \t ").replace("\n", "\t4\t5\n"),
            "utf-16",
            id="extra columns",
        ),
        pytest.param(
            "词一，词二，分数\n" + TSV_TEXT.replace("\t", "，").replace("9.5", "９．５"),
            "gbk",
            id="full width",
        ),
        pytest.param(TSV_TEXT.replace("\t", ";").replace(".", ","), "utf-8", id="decimal commas"),
        pytest.param(QUOTED_CSV_TEXT + ",,\n", "utf-8", id="quoted"),
    ],
)
def test_pair_file_formats_parse_to_the_same_pairs(write_gold_file, text, encoding):
    expected = ScoredPairs(
        [(first, second) for first, second, _ in SCORED_PAIRS],
        [score for _, _, score in SCORED_PAIRS],
    )
    path = write_gold_file(text, encoding)
    assert read_gold_file(path) == expected
    assert read_word_pairs(path) == expected.words


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("", "{0}\t{1}\t{2}"),
        ("", "{0} {1} {2} {3}"),
        ("", "{0}. {1} {2}"),
        ("序号,词语,同义词\n", "{0},{1},{2}"),
        (",word1,word2,score\n", "{0},{1},{2},{3}"),
        ("\t词语\t同义词\t相似度\n", "{0}\t{1}\t{2}\t{3}"),
        ("sep=,\n第一批,,,\nscore,word2,word1,id\n", "{3},{2},{1},{0}"),
        ("id;a;b;score\n", '"P00{0}";"{1}";"{2}";{3}'),
    ],
)
def test_row_numbers_are_not_words(write_gold_file, header, template):
    lines = [template.format(number, *pair) for number, pair in enumerate(SCORED_PAIRS, 1)]
    path = write_gold_file(header + "\n".join(lines))
    assert read_word_pairs(path) == [(first, second) for first, second, _ in SCORED_PAIRS]
    if "{3}" in template:
        assert read_gold_file(path).scores == [score for _, _, score in SCORED_PAIRS]


def test_numbers_that_are_words_are_kept(write_gold_file):
    path = write_gold_file("110 警察 8\n120 急救 9\n")
    assert read_word_pairs(path) == [("110", "警察"), ("120", "急救")]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (TSV_TEXT + "河流 湖泊 high\n", "line 8"),
        ("河流 湖泊 NaN\n" + TSV_TEXT, "line 1"),
        (": s\n河流 湖泊 海洋\n", "line 2"),
        ("1,河流,湖泊,3.5\n" * 2, "line 1"),
        ("", "is empty"),
    ],
    ids=["text score", "nan score", "three-word analogy", "repeated ids", "empty"],
)
def test_malformed_gold_files_raise_input_error(write_gold_file, text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_gold_file(write_gold_file(text))
