"""Reading review files, completed spreadsheets and existing lists."""

import pytest

from hanvec.core.errors import InputError
from hanvec.synonyms.review.files import holds_verdicts, read_review

from helpers.reviews import read_verdict_lines, write_file

TWO_VERDICTS = ["买 卖 reject", "医生 大夫 accept"]


@pytest.mark.parametrize(
    "text",
    [
        "医生 大夫 accept\n买 卖 reject",
        "# 备注\n医生\u3000大夫\u3000是\r买，卖，否\r",
        "医生\t\t大夫\tYES\n买 卖 no 方向相反, 不能互换, 勿加\n",
        "词语 同义词 是否接受\n医生 大夫 是\n买 卖 否\n",
        '一月审核\n\n序号,词1,词2,判定,备注\n1,医生,大夫,接受,"两行\n备注"\n2,买,卖,拒绝,\n3,甲,乙,,\n',
        "left;right;ok?\n医生;大夫;TRUE\n买;卖;FALSE\n;;\n",
        "医生/NN 大夫 accept\n买/VV 卖/v reject\n",
        "医生 大夫 1.0\n买 卖 0.0\n",
        "word1\tword2\tscore\tverdict\n医生\t大夫\t0,9\t1.0\n买\t卖\t1\t0\n甲\t乙\t1\t\n丙\t丁\t1\n",
        "医生\t大夫\t0.9\tyes\n甲\t乙\t1\n买\t卖\t0.8\tno\n",
        "word1\tword2\tscore\tverdict\n医生\t大夫\t1\taccept\n卖\t买\t1\tno\n买\t卖\t1\treject\n"
        "卖\t买\t1\taccept\n",
        "word1\tword2\tscore\tverdict\n医生\t大夫\t0.9\taccept\n买\t卖\treject\n",
        "医生 大夫 reject\n甲 乙 accept\n买 卖 reject\n医生 大夫 accept\n乙 甲 undecided\n",
        "医生\t大夫\taccept\t2026-02-01T00:00:00Z\n医生\t大夫\treject\t2026-01-01\n买 卖 reject\n",
    ],
    ids="plain full-width notes chinese-header title unknown-header word-class decimal "
    "integer-score headerless-scores mirror-rows appended last-line sorted".split(),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_each_table_layout_gives_the_same_verdicts(tmp_path, text, encoding):
    path = write_file(tmp_path / "review.csv", text, encoding)
    assert read_verdict_lines(path) == TWO_VERDICTS
    assert holds_verdicts(path)


@pytest.mark.parametrize("words", ["宾馆 酒店", "发展 受到", "肺癌 肝癌", "手机 电话", "鞋 靴"])
def test_two_gbk_rows_are_not_misread(tmp_path, words):
    path = write_file(tmp_path / "review", f"{words} accept\n{words}子 reject\n", "gbk")
    assert read_verdict_lines(path) == [f"{words} accept", f"{words}子 reject"]


def test_time_author_note_direction_and_terms_are_read(tmp_path):
    text = (
        "核磁/MRI\t磁共振\tone-way\t2026-01-02T11:04:05+08:00\t李\t见病历，第２页\n"
        "甲 乙 reverse\n请问医生\t\treject\n"
    )
    pair, reverse_pair, term = read_review(write_file(tmp_path / "review", text))
    assert pair.to_fields() == (
        *("核磁/MRI", "磁共振", "one-way"),
        *("2026-01-02T03:04:05.000Z", "李", "见病历，第２页"),
    )
    assert reverse_pair[:3] == ("乙", "甲", "one-way")
    assert term[:3] == ("请问医生", "", "reject")


def test_table_of_terms_with_a_verdict_column_is_read(tmp_path):
    text = (
        "term\tcount\tscore\texample\tverdict\n请问医生\t9\t0.8\t请问医生\tno\n甲亢\t5\t1\t甲亢\t\n"
    )
    assert read_verdict_lines(write_file(tmp_path / "terms.tsv", text)) == ["请问医生 reject"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "宾馆,酒店,旅店\n单车 => 自行车\n孤立\n",
            "单车 自行车 one-way|宾馆 旅店 accept|宾馆 酒店 accept|酒店 旅店 accept",
        ),
        ("购买 => 购买, 购置|0.8\n购置 => 购置, 购买\n", "购买 购置 accept"),
        (r"纽约, New York, a\,b", "New_York a,b accept|纽约 New_York accept|纽约 a,b accept"),
        ("outcome,result\nstate,status\n", "outcome result accept|state status accept"),
        ("是不是 => 是不是, 是否是\n", "是不是 是否是 one-way"),
        ("词语,同义词\n土豆,洋芋\n", "土豆 洋芋 accept"),
        ("Ae15A01= 医生 大夫\nAe15A02# 牙医 兽医\nAe15A03@ 军医\n", "医生 大夫 accept"),
        (
            "前——后\n冷@热\n一不做，二不休--犹豫\n",
            "一不做,二不休 犹豫 reject|冷 热 reject|前 后 reject",
        ),
        ("词语\t反义词\n买\t卖\n", "买 卖 reject"),
        (
            "买 卖 antonym\n甲亢 甲状腺功能亢进 abbreviation\n",
            "买 卖 reject|甲亢 甲状腺功能亢进 accept",
        ),
    ],
    ids=lambda value: value[:8],
)
def test_existing_lists_become_verdicts_and_may_be_overwritten(tmp_path, text, expected):
    path = write_file(tmp_path / "list.txt", text)
    assert read_verdict_lines(path) == expected.split("|")
    assert not holds_verdicts(path)


def test_block_list_rejects_its_pairs_and_single_words(tmp_path):
    path = write_file(tmp_path / "block.txt", "买 卖\n请问医生\n")
    records = read_review(path, "reject")
    assert [record[:3] for record in records] == [
        ("买", "卖", "reject"),
        ("请问医生", "", "reject"),
    ]
    with pytest.raises(InputError, match="suggests that it lists no synonyms"):
        read_review(path)
    assert len(read_review(write_file(path, "同意,答应,接受\n甲,乙\n"), "accept")) == 4
    with pytest.raises(InputError, match="has its own verdicts"):
        read_review(write_file(path, "买 卖 reject\n"), "accept")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("医生 大夫 accept\n医生 护士 maybe\n", "line 2: expected two words and then accept"),
        ("买 卖 rejct\n", "line 1: expected two words"),
        ("CT MRI rejct\n买 卖 reject\n", "line 1: expected two words"),
        ("买 卖 不同意\n", "line 1: expected two words"),
        ("医生 大夫 accept\n医生 accept", "line 2: expected two words"),
        ("word1\tword2\tscore\tverdict\n买\t卖\t0.9\t2\n", "line 2: expected two words"),
        ("甲,乙,否\n" + "丙,丁,\n" * 20, "line 2: expected two words"),
        ("甲 乙 留\n丙 丁 删\n戊 己 留\n庚 辛 留\n", "labels such as '留'"),
        ("前——后\n冷——热\n高 矮\n", "line 3: expected two antonyms"),
        ("甲亢\n乙肝\n", "for a block list"),
        (" ".join(f"词{index}" for index in range(2100)), "the limit is 2,000,000"),
    ],
    ids=lambda value: value[:12],
)
def test_malformed_or_ambiguous_file_raises_input_error(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_review(write_file(tmp_path / "review", text))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"word1\tword2\tscore\tverdict\na\tb\t0.9\tacept\n", True),
        (b"word1\tword2\tscore\tverdict\na\tb\t1\t\n", False),
        (b"2 2\na 0.0 1.0\nb 1.0 0.0\n", False),
        (bytes(range(256)), False),
        (b"", False),
    ],
    ids=["misspelt", "blank", "vectors", "binary", "empty"],
)
def test_holds_verdicts_recognises_only_reviews(tmp_path, content, expected):
    assert not holds_verdicts(tmp_path / "file")
    (tmp_path / "file").write_bytes(content)
    assert holds_verdicts(tmp_path / "file") is expected
