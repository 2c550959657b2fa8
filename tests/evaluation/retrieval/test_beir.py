"""Reading BEIR directories as they are published, and as users save them."""

import gzip

import pytest

from hanvec.core.errors import InputError
from hanvec.evaluation.retrieval.beir import read_retrieval_set

from helpers.retrieval import write_beir

EXPECTED_QUERIES = [("大夫", {0: 1}), ("银行", {1: 2})]


@pytest.fixture
def directory(tmp_path):
    return write_beir(tmp_path, ["医生", "银行"], [("大夫", 0), ("银行", 1), ("河流", 0)])


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\nq0\td0\t1\nq1\td1\t2\nq1\td0\t0\nq2\td0\t-1\n",
        "q0\td0\t1\r\nq1\td1\t2\r\nq1\td1\t2",
        "\tqid\tnote\tdocid\trel\n0\tq0\t\td0\t1e0\n1\tq1\t好\td1\t2\n",
        "q0 0 d0 1\nq1 Q0 d1 2\n",
        "\ufeff标注结果;;\n;;\nScore;Doc_ID;QID\n1,0;d0;q0\n2,0;d1;q1\n",
        '查询,文档,相关度\n"q0","d0",1.0\nq1,d1,2\n',
    ],
)
def test_forms_of_judgments_are_equivalent(directory, content):
    (directory / "qrels.tsv").write_text(content, "utf-8", newline="")
    assert read_retrieval_set(directory).queries == EXPECTED_QUERIES


def test_published_layout_with_titles_and_compression(directory):
    (directory / "corpus.jsonl").unlink()
    corpus = '{"_id": 7, "title": "标题", "text": "正\u2028文"}\n\n'
    corpus += '{"id": "8", "title": null, "text": ""}'
    (directory / "corpus.jsonl.gz").write_bytes(gzip.compress(corpus.encode()))
    (directory / "qrels.tsv").unlink()
    (directory / "qrels").mkdir()
    (directory / "qrels/train.tsv").write_text("q2\t7\t1\n")
    (directory / "qrels/test.tsv").write_text("q0\t7\t1\nq1\t8\t2\n")
    retrieval_set = read_retrieval_set(directory)
    assert retrieval_set.documents == ["标题 正\u2028文", ""]
    assert retrieval_set.queries == EXPECTED_QUERIES


def test_missing_relevant_document_still_counts(directory):
    (directory / "qrels.tsv").write_text("q0\td0\t1\nq1\td1\t1\nq1\td9\t1\n")
    with pytest.warns(UserWarning, match="lacks 1 of the 3 judged ids, such as 'd9'"):
        grades = read_retrieval_set(directory).queries[1].grades
    assert [document_id >= 0 for document_id in grades] == [True, False]


@pytest.mark.parametrize(
    ("filename", "content", "message"),
    [
        ("qrels.tsv", "q0\td0\thigh\n", "line 1: expected a query id"),
        ("qrels.tsv", "q0\td0\t1\nq1\td1\n", "line 2: expected a query id"),
        ("qrels.tsv", "q0\td0\t1\nq0\td0\t0\n", "already have the score 1"),
        ("qrels.tsv", "d0\tq0\t1\nd1\tq1\t1\n", "its ids are like 'q0'"),
        ("qrels.tsv", "q0\td0\t1\nq1\td1\t0\n", "requires 2"),
        ("qrels.tsv", "", "is empty"),
        (
            "corpus.jsonl",
            '{"_id": "d0", "text": "医生"}\n{"_id": "d1", "te',
            "line 2: invalid JSON",
        ),
        ("corpus.jsonl", '{"_id": "d0", "body": "医生"}', 'no "text", only _id, body'),
        ("corpus.jsonl", '{"_id": 0, "text": "甲"}\n{"_id": "0", "text": "乙"}', "another text"),
        ("queries.jsonl", '{"text": "医生"}', '"_id" must be'),
        ("queries.jsonl", '{"_id": "q0", "text": 3}', '"text" must be a string'),
        ("queries.jsonl", "[]", "expected a JSON object"),
        ("queries.jsonl", None, "has no queries.jsonl"),
    ],
)
def test_invalid_file_is_explained(directory, filename, content, message):
    (directory / filename).unlink()
    if content is not None:
        (directory / filename).write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        read_retrieval_set(directory)
