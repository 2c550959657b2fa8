"""The entry points `review` and `diff`."""

import shutil

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError
from hanvec.synonyms.rule_diff import RuleChange

from helpers.cli import run_cli, run_cli_json
from helpers.reviews import list_verdicts, write_file


@pytest.fixture
def directory(thesaurus_path, tmp_path):
    return shutil.copytree(thesaurus_path, tmp_path / "thesaurus")


def test_review_saves_tuples_and_lists_with_their_author(directory, tmp_path):
    solr_path = write_file(tmp_path / "synonyms.txt", "宾馆,酒店\n单车 => 自行车\n医生,护士\n")
    verdicts = [("医生", "护士", "reject"), ("请问医生", "reject"), solr_path]
    with pytest.warns(UserWarning, match="1 of the verdicts.*医生 护士 accept"):
        summary = hanvec.review(directory, verdicts, author="李")
    assert (summary.saved, summary.superseded, summary.terms.rejected) == (4, 1, 1)
    assert (summary.pairs.exported, summary.pairs.one_way, summary.pairs.rejected) == (2, 1, 1)
    review = hanvec.load(directory).review
    assert {record.author for record in review.list_records()} == {"李"}


@pytest.mark.parametrize(
    ("item", "error_type"),
    [
        (("医生", "大夫", "maybe"), SettingError),
        (("医生", "醫生", "accept"), InputError),
        (("医生",), InputError),
        ("missing.txt", InputError),
    ],
)
def test_invalid_item_saves_nothing(directory, item, error_type):
    with pytest.raises(error_type):
        hanvec.review(directory, [("买", "卖", "reject"), item])
    assert not (directory / "review.tsv").exists()


def test_diff_ignores_order_and_spelling(thesaurus_path, directory, tmp_path):
    old = tmp_path / "old"
    shutil.copytree(thesaurus_path, old)
    hanvec.review(
        old, [("電腦", "PC", "accept"), ("医生", "大夫", "one-way"), ("买", "购买", "one-way")]
    )
    hanvec.review(directory, [("pc", "电脑", "accept"), ("医生", "医师", "accept")])
    result = hanvec.diff(old, directory)
    assert result.added == [RuleChange("医师", ["医生"], [], [])]
    assert result.dropped == [RuleChange("买", [], ["购买"], [])]
    assert result.changed == [RuleChange("医生", ["医师"], ["大夫"], [])]
    assert (result.old_pairs, result.new_pairs, result.kept_pairs) == (3, 2, 1)


def test_diff_without_rules_or_thesauri_raises_an_error(thesaurus_path, model_path):
    with pytest.raises(InputError, match="neither thesaurus exports a rule"):
        hanvec.diff(thesaurus_path, thesaurus_path)
    with pytest.raises(SettingError, match="diff requires a thesaurus"):
        hanvec.diff(model_path, thesaurus_path)


def test_cli_imports_a_block_list_and_prints_the_diff(thesaurus_path, directory):
    process = run_cli("review", directory, "-", "--as", "reject", input="医生 医院\n")
    assert "saved 1 verdict in" in process.stderr
    assert list_verdicts(hanvec.load(directory).review) == ["医生 医院 reject"]
    arguments = "diff", thesaurus_path, directory, "--threshold", 0
    result = run_cli_json(*arguments)
    assert result["old_pairs"] - 1 == result["new_pairs"] == result["kept_pairs"]
    output = run_cli(*arguments).stdout
    assert "-医院" in output and "rules: 0 added, 0 dropped, 2 changed" in output
