"""Scoring neighbour lists on synonym classes."""

from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import hanvec
from hanvec.core.errors import SettingError
from hanvec.evaluation.synonyms import is_held_out

from helpers.cli import run_cli, run_cli_json
from helpers.corpora import TOPICS, get_topic

CILIN_CODE_BY_TOPIC = {"medicine": "Aa01A", "water": "Aa01B", "money": "Ea01A", "sport": "Ha01A"}
WORD_NOT_IN_CILIN = "药品"


@pytest.fixture
def cilin_path(write_gold_file):
    """A CiLin file in which each topic is one level-4 class, split over two lines."""
    lines = []
    for topic, words in TOPICS.items():
        for line_index in range(2):
            line_words = [word for word in words[line_index::2] if word != WORD_NOT_IN_CILIN]
            lines.append(f"{CILIN_CODE_BY_TOPIC[topic]}0{line_index + 1}= {' '.join(line_words)}")
    return write_gold_file("".join(f"{line}\r\n" for line in lines), "gbk")


def compute_reference_metrics(source):
    """Return [P@1, P@5, P@10, INVR] for each target of `source`, in sorted order of words."""
    metrics_by_word = {}
    for word in sorted(set(source.words) - {WORD_NOT_IN_CILIN}):
        is_relevant = [
            neighbour != WORD_NOT_IN_CILIN and get_topic(neighbour) == get_topic(word)
            for neighbour, _ in source.most_similar(word, topn=50)
        ]
        precisions = [sum(is_relevant[:cutoff]) / cutoff for cutoff in (1, 5, 10)]
        inverse_rank_sum = sum(relevance / rank for rank, relevance in enumerate(is_relevant, 1))
        metrics_by_word[word] = [*precisions, inverse_rank_sum]
    return metrics_by_word


def list_metric_values(group):
    return [score.value for score in group.scores.values()]


def test_ranking_metrics_and_paired_test_match_reference(thesaurus_path, model, cilin_path):
    invr_columns = []
    for source in (hanvec.load(thesaurus_path), model):
        (result,) = hanvec.evaluate(source, cilin_path)
        metrics_by_word = compute_reference_metrics(source)
        expected_metrics = np.array(list(metrics_by_word.values()))
        held_out_metrics = expected_metrics[[is_held_out(word) for word in metrics_by_word]]
        assert (result.total, result.overall.targets) == (40, 39)
        assert list_metric_values(result.overall) == pytest.approx(expected_metrics.mean(0))
        assert list_metric_values(result.held_out) == pytest.approx(held_out_metrics.mean(0))
        target_counts = {group.name: group.targets for group in result.by_class}
        assert target_counts == {"noun": 19, "adjective": 10, "verb": 10}
        assert [(group.name, group.targets) for group in result.by_frequency] == [("100+", 39)]
        invr_columns.append(expected_metrics[:, -1])

    (result,) = hanvec.evaluate(thesaurus_path, cilin_path, against=model)
    invr_test = result.against[-1]
    assert (invr_test.t, invr_test.p) == pytest.approx(stats.ttest_rel(*invr_columns))


def test_evaluate_command_prints_tables_and_writes_chart(
    thesaurus_path, model_path, cilin_path, tmp_path
):
    arguments = ["evaluate", thesaurus_path, cilin_path, "--against", model_path]
    chart_path = tmp_path / "chart.svg"
    stdout = run_cli(*arguments, "--chart", chart_path).stdout
    for label in ("P@10", "39/40", "verb", "100+", "difference"):
        assert label in stdout
    assert "INVR" in "".join(ElementTree.parse(chart_path).getroot().itertext())
    assert run_cli_json(*arguments)[0]["against"][0]["targets"] == 39


def test_against_without_synonym_classes_raises_setting_error(model, write_gold_file):
    with pytest.raises(SettingError, match=r"against requires .* synonym classes; add cilin"):
        hanvec.evaluate(model, write_gold_file("医生 护士 1\n"), against=model)
