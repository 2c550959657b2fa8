"""The layouts of dictionaries and other word lists."""

import csv

import pytest

from hanvec.core.errors import InputError
from hanvec.corpus.dictionary import read_dictionary
from hanvec.text.dictionary import UserDictionary
from hanvec.text.tables import open_table, write_rows
from hanvec.text.word_lists import read_words

TERMS = ["气泡水", "1,4-丁二醇", "iPhone 15", "波音 737", "维生素C"]


@pytest.fixture
def write_list(tmp_path):
    def write_text(text, encoding="utf-8"):
        (tmp_path / "list").write_text(text, encoding)
        return tmp_path / "list"

    return write_text


@pytest.mark.parametrize(
    ("header", "row_format"),
    [
        pytest.param("", "{term}", id="IK"),
        pytest.param("", "{term} 30", id="jieba counts"),
        pytest.param("", "{term} 30 nz", id="jieba"),
        pytest.param("", "{term} 30 FOOD", id="custom tag"),
        pytest.param("", "{term} nz 30", id="HanLP"),
        pytest.param("", "{term} nz 30 n 2", id="HanLP with two tags"),
        pytest.param("", "{term} FOOD 30", id="HanLP custom tag"),
        pytest.param("", "{term}\tuserDefine\t1000", id="ansj"),
        pytest.param("", "{term} \t 30", id="THUOCL"),
        pytest.param("", "{term}\t30\t饮料", id="category"),
        pytest.param("", "{term},30", id="unquoted CSV"),
        pytest.param("", "{term};30;nz", id="semicolons"),
        pytest.param("", '"{term}"', id="quoted"),
        pytest.param("", "{number}\t{term}", id="row numbers"),
        pytest.param("", "{number},{term}", id="unquoted row numbers"),
        pytest.param("", "{number}. {term}", id="numbered list"),
        pytest.param("", "T00{number}\t{term}", id="identifiers"),
        pytest.param("序号,术语\n", '{number},"{term}"', id="CSV header"),
        pytest.param("序号 术语\n", "{number} {term}", id="header with spaces"),
        pytest.param("编码,产品\n", '{number},"{term}"', id="unknown header"),
        pytest.param("产品表,,\n,,\n类别,术语,停用\n", '饮料,"{term}",0', id="title"),
        pytest.param("term\n", "{term}", id="single column"),
        pytest.param("####\n# 注释, 1\n#\n", "{term}", id="comments"),
    ],
)
def test_layout_gives_the_terms(write_list, header, row_format):
    rows = [row_format.format(term=term, number=index) for index, term in enumerate(TERMS, 1)]
    path = write_list(header + "\n".join(rows))
    assert read_dictionary(path) == UserDictionary(sorted(TERMS))
    assert read_words(path) == [term.replace(" ", "_") for term in TERMS]


@pytest.mark.parametrize(
    ("text", "expected_terms"),
    [
        ("气泡水 nz 2\n米糕 FOOD\n维生素C nz\n米酒", ["气泡水", "米糕", "维生素C", "米酒"]),
        ("气泡水 DRINK\n米糕 FOOD", ["气泡水", "米糕"]),
        ("气泡水 5\n米糕 2 n\n米酒\n头部 CT 3", ["气泡水", "米糕", "米酒", "头部 CT"]),
        (
            "维生素 c\n头部 MRI\n华为 Mate 60\n米酒",
            ["维生素 c", "头部 MRI", "华为 Mate 60", "米酒"],
        ),
        ("N,N-二甲基甲酰胺\n2,4,6-三硝基甲苯", ["N,N-二甲基甲酰胺", "2,4,6-三硝基甲苯"]),
        ("1,丁二醇\n2,5-羟色胺", ["丁二醇", "5-羟色胺"]),
        ("```\n序号,术语\n-,\n#N/A,米酒\n2,米糕\n```", ["米酒", "米糕"]),
        ('Details,Data\nterm,count\n"米\n酒",1\n米糕,2\n合计,3', ["米 酒", "米糕"]),
        ("米酒,米糕,气泡水", ["米酒", "米糕", "气泡水"]),
        ("米酒,饮料\n米糕,点心", ["米酒", "米糕"]),
        ("米酒\n米糕\n不怕慢,就怕站", ["米酒", "米糕", "不怕慢,就怕站"]),
        ("米酒\t3\n米糕\t4\n波音 737", ["米酒", "米糕", "波音 737"]),
    ],
)
def test_irregular_rows_follow_the_file(write_list, text, expected_terms):
    assert read_dictionary(write_list(text)) == UserDictionary(sorted(expected_terms))


@pytest.mark.parametrize(
    "text",
    [
        "质量上乘 0\niPhone 15",
        "質量上乘 0 n\niPhone 15 3 nz",
        "质量上乘 n 0\niPhone 15 nz 3",
        "质量上乘,0\niPhone 15,3",
        "质量上乘\t0\niPhone 15",
        "质量上乘\niPhone 15\n质量上乘 0",
        "score\tterm\tcount\n1\t质量上乘\t0.000\n0\tiPhone 15\t3",
    ],
)
def test_zero_count_gives_a_split_word(write_list, text):
    assert read_dictionary(write_list(text)) == UserDictionary(["iPhone 15"], ["质量上乘"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("米酒\n米糕 5\n波音 737", "line 2: cannot tell whether the number in '米糕 5'.*a tab"),
        ("波音 737\niPhone 15", "line 2: cannot tell whether the number in 'iPhone 15'"),
        ("序号,厂家,产品\n1,酒厂,米酒", "line 1: cannot tell which column.*'term'"),
        ("count,example\n1,买米酒", "line 1: cannot tell which column"),
        ("米酒\n" + "长" * 101, "line 2: the dictionary term .* has 101 characters"),
        ("# 注释\n", "contains no terms"),
    ],
)
def test_error_names_the_line_and_the_remedy(write_list, text, message):
    with pytest.raises(InputError, match=message):
        read_dictionary(write_list(text))


def test_number_without_a_count_column_is_kept_with_a_warning(write_list):
    with pytest.warns(UserWarning, match="line 2: the number in '波音 737' is read as part"):
        assert "波音 737" in read_dictionary(write_list("米酒\n波音 737\n米糕")).terms


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_edited_term_table_is_read(tmp_path, delimiter, encoding):
    terms = [*TERMS, "+号键", "#话题"]
    path = tmp_path / "terms.tsv"
    with open_table(path) as file:
        rows = [[term, 12, 0.0, f'"{term}",他说;好'] for term in terms]
        write_rows(file, [["term", "count", "score", "example"], *rows])
    assert read_dictionary(path) == UserDictionary(sorted(terms))

    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    rows += [[""] * 4, ["", "3", "1", "已删除"], ["红米 12", "", "", "两行\n备注"]]
    rows.append(["质量上乘", "0", "", ""])
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert read_dictionary(path) == UserDictionary(sorted([*terms, "红米 12"]), ["质量上乘"])


@pytest.mark.parametrize(
    ("text", "expected_words"),
    [
        ("医生\t91\n护士\t0", "医生 护士"),
        ("医生 护士\n医院", "医生 护士 医院"),
        ('"医生","护士"\n医院，病人\n药', "医生 护士 医院 病人 药"),
        ("医生\t护士\n医院\t病人", "医生 护士 医院 病人"),
        ("医生,单词,护士", "医生 单词 护士"),
        ("医生 名称 护士\n医院", "医生 名称 护士 医院"),
        ("the a of\n医生 doctor", "the a of 医生 doctor"),
        ('# 注释\n,\n"\n#\n的\n;\n"\n1\na\n、', ', " # 的 ; " 1 a 、'),
        (',\t9\n"\t8\n#\t7\n的\t6\n"\t5', ', " # 的 "'),
    ],
)
def test_word_list_gives_its_words(write_list, text, expected_words):
    assert read_words(write_list(text)) == expected_words.split()


@pytest.mark.parametrize(
    ("counts", "expected_split_count"),
    [
        ([*range(200, 0, -1), *[0] * 150], 0),
        ([*range(200, 0, -1), 0, 0], 2),
        ([*[30] * 200, *[0] * 150], 150),
    ],
    ids=["frequency list", "appended split words", "constant counts"],
)
def test_zeros_that_end_a_frequency_list_are_not_split_words(
    write_list, counts, expected_split_count
):
    text = "".join(f"鱼{index}号\t{count}\n" for index, count in enumerate(counts))
    assert len(read_dictionary(write_list(text)).split_words) == expected_split_count
