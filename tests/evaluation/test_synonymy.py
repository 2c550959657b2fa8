"""Lists of synonyms, and the strict scores on them."""

import re

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError
from hanvec.evaluation.synonym_lists import read_synonym_list

from helpers.cli import run_cli, run_cli_json


def write_list(directory, text):
    path = directory / "list.txt"
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# note\n医生 大夫 医师\n",
            ["医生 大夫 synonym", "医生 医师 synonym", "大夫 医师 synonym"],
        ),
        ("word1,word2\n纽约，New York\n", ["纽约 New_York synonym"]),
        ("10020890-n\t医生\t大夫\n", ["医生 大夫 synonym"]),
        ("纽约 => 纽约, New York\n", ["纽约 New_York synonym"]),
        ("买\t卖\tANT\ttest\n狗 动物 hypernym\n", ["买 卖 antonym", "狗 动物 broader"]),
        (
            "医生\t大夫\t0.9\taccept\n医生\t护士\t0.8\tno\n",
            ["医生 大夫 synonym", "医生 护士 related"],
        ),
        (
            "Ae15A01= 医生 大夫\nAe15A02# 牙医 兽医\nAe15A03@ 军医\n",
            ["医生 大夫 synonym", "牙医 兽医 sibling"],
        ),
        ("甲亢\t甲状腺功能亢进\t疾病\n" * 10, ["甲亢 甲状腺功能亢进 synonym"]),
    ],
    ids=["set", "csv", "synset", "solr", "relations", "review", "cilin", "category"],
)
def test_each_layout_is_read_as_pairs(tmp_path, text, expected):
    assert list(map(" ".join, read_synonym_list(write_list(tmp_path, text)))) == expected


@pytest.mark.parametrize(
    ("text", "message"), [("医生 大夫\n护士\n", "line 2"), ("甲 甲", "no pairs")]
)
def test_malformed_list_raises_input_error(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_synonym_list(write_list(tmp_path, text))


def test_scores_count_the_exported_and_the_listed_pairs(thesaurus_path, tmp_path):
    review_path = tmp_path / "review"
    review_path.write_text("医生 护士 accept\n医生 河流 accept\n银行 湖泊 accept\n", "utf-8")
    text = "醫生 護士\n河流 医院\n医生 火星\n医生 河流 antonym\n"
    source = hanvec.load(thesaurus_path, review=review_path)
    (result,) = hanvec.evaluate(source, synonyms=write_list(tmp_path, text))
    assert (result.total, result.covered, result.exported, result.judged) == (3, 2, 3, 2)
    assert result.precision.value == result.recall.value == result.top_three.value == 0.5
    rows = [(row.relation, row.exported.value, row.accuracy) for row in result.by_relation]
    assert rows == [("synonym", 0.5, None), ("antonym", 1, None)]


def test_relation_accuracy_compares_the_predicted_relations(synonym_thesaurus, tmp_path):
    pairs = [("美国", "日本"), ("北京", "上海")]
    relation, _ = synonym_thesaurus.find_relations(pairs)
    path = write_list(tmp_path, f"美国 日本 {relation}\n北京 上海 alias\n")
    (result,) = hanvec.evaluate(synonym_thesaurus, synonyms=[path])
    assert {row.relation: row.accuracy.value for row in result.by_relation} == {
        "alias": 0,
        relation: 1,
    }


def test_cli_scores_a_model_at_a_threshold(model_path, tmp_path):
    arguments = "evaluate", model_path, "--synonyms", write_list(tmp_path, "医生 护士\n")
    (result,) = run_cli_json(*arguments)
    assert (result["task"], result["exported"], result["precision"]) == ("synonymy", 0, None)
    assert run_cli_json(*arguments, "--threshold", 0)[0]["exported"] > 50
    assert re.search(r"recall +1/1 listed +0\.0", run_cli(*arguments).stdout)


def test_threshold_without_a_list_raises_setting_error(model):
    with pytest.raises(SettingError, match="requires a list of synonyms"):
        hanvec.evaluate(model, threshold=0.5)


def test_export_has_far_more_true_synonyms_than_the_blend(
    synonym_thesaurus, news_thesaurus, gold_directory
):
    cilin_path = gold_directory / "cilin-extended.txt"
    (result,) = hanvec.evaluate(synonym_thesaurus, synonyms=cilin_path)
    (blend_result,) = hanvec.evaluate(news_thesaurus, synonyms=cilin_path, threshold=0.6)
    assert result.judged > 20
    assert result.precision.value > blend_result.precision.value + 0.3
