"""Synonym tables for spreadsheets."""

import codecs
import csv
import shutil

import pytest

import hanvec

from helpers.reviews import list_verdicts, read_sheet, save_verdict, write_sheet
from helpers.synonym_files import ALPHANUMERIC_TERMS, SYMBOL_TERMS, export_solr_rules

VERDICT_COLUMN = 3


@pytest.mark.filterwarnings("ignore:omitted")
def test_table_escapes_formulas_and_loads_as_a_review(thesaurus_path, review_path, tmp_path):
    table_path = tmp_path / "table.tsv"
    hanvec.export(
        thesaurus_path,
        table_path,
        format="tsv",
        threshold=0,
        review=review_path,
        analyzer="whitespace",
    )
    assert table_path.read_bytes().startswith(codecs.BOM_UTF8)
    rows = list(csv.reader(table_path.read_text("utf-8-sig").splitlines(), delimiter="\t"))
    assert not any(cell[0] in "=+-@" for row in rows for cell in row[:2])

    rejected_row = next(row for row in rows if not row[VERDICT_COLUMN])
    rejected_row[VERDICT_COLUMN] = "no"
    with table_path.open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    thesaurus = hanvec.load(thesaurus_path, review=table_path)
    assert thesaurus.similarity(*rejected_row[:2]) == 0
    assert {"'=a", "#话题", "a,b"} <= set(thesaurus.review.list_accepted("医生"))
    assert len(thesaurus.review.list_accepted_words()) == len(SYMBOL_TERMS + ALPHANUMERIC_TERMS) - 1


@pytest.fixture
def directory(thesaurus_path, tmp_path):
    return shutil.copytree(thesaurus_path, tmp_path / "thesaurus")


def export_sheet(directory):
    """Export the spreadsheet of `directory`, and return its rows by pair."""
    path = directory.with_name("sheet.tsv")
    row_count = hanvec.export(directory, path, format="tsv", threshold=0)
    rows = {frozenset([row["word1"], row["word2"]]): row for row in read_sheet(path)}
    assert row_count == len(rows)
    return rows


def test_table_has_one_row_for_each_pair_of_the_solr_export(directory, tmp_path):
    save_verdict(directory, "医生", "医院", "reject")
    save_verdict(directory, "医生", "护士", "accept")
    rows = export_sheet(directory)
    rules = export_solr_rules(directory, tmp_path / "rules", threshold=0)
    assert rows.keys() == {frozenset([word, other]) for word in rules for other in rules[word]}
    assert len(rows) == len(read_sheet(tmp_path / "sheet.tsv"))
    for row in rows.values():
        assert row["word2"] in rules[row["word1"]]
        assert (row["direction"] == "↔") == (row["word1"] in rules.get(row["word2"], []))
    score = hanvec.load(directory).without_review().similarity("医生", "护士")
    assert float(rows[frozenset(["医生", "护士"])]["score"]) == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-16", "\t"), ("gb18030", ",")])
def test_returned_table_changes_only_what_its_reviewer_saw_and_changed(
    directory, tmp_path, encoding, delimiter
):
    pairs = {word: frozenset(["医生", word]) for word in ("甲方", "乙方", "丙方", "丁方")}
    for word in pairs:
        save_verdict(directory, "医生", word, "accept", author="李")
    rows = export_sheet(directory)
    save_verdict(directory, "医生", "甲方", "reject")
    save_verdict(directory, "医生", "医院", "reject")
    rows[pairs["乙方"]]["verdict"] = "reject"
    rows[pairs["丙方"]]["verdict"] = ""
    rows[pairs["丁方"]]["note"] = "no"  # the last column
    rows[frozenset(["医生", "医院"])]["verdict"] = "accept"
    path = write_sheet(tmp_path / "done.csv", list(rows.values()), encoding, delimiter, -1)
    with pytest.warns(UserWarning, match="2 of the verdicts in .* were not applied"):
        review = hanvec.load(directory, review=path).review
    assert set(review.list_rejected("医生")) == {"甲方", "乙方", "丁方", "医院"}
    assert len(list_verdicts(review)) == 4
