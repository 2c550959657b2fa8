"""`hanvec.compare`: its reports, and resuming it."""

import json
from xml.etree import ElementTree

import pytest

import hanvec
from hanvec.core.errors import SettingError, StoreError

from helpers.corpora import FAST_TRAINING_OPTIONS

ROW_LABELS = "CBOW CWE MGE JWE+c+p1 JWE+c+p2 JWE+c+p3 JWE+r+p1 JWE+r+p2 JWE+r+p3 JWE-n".split()
PAIRS_FILENAME = "词对.txt"


class RowRecorder(hanvec.Progress):
    """Records the label of each row that is trained, and interrupts at `interrupted_label`."""

    def __init__(self, interrupted_label=None):
        self.interrupted_label = interrupted_label
        self.trained_labels = []

    def outlined(self, outline):
        if outline.model == self.interrupted_label:
            raise KeyboardInterrupt
        self.trained_labels.append(outline.model)


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "comparison"


@pytest.fixture
def run_comparison(sentences, output_directory, tmp_path):
    """A function that calls `hanvec.compare` with tiny gold sets and the given keywords."""
    pairs_path = tmp_path / PAIRS_FILENAME
    pairs_path.write_text("医生 护士 9\n足球 篮球 8\n河流 银行 1\n医院 裁判 2\n猫 狗 7\n", "utf-8")
    analogies_path = tmp_path / "analogies.txt"
    analogies_path.write_text(": work\n医生 医院 教练 球队\n", "utf-8")
    default_options = FAST_TRAINING_OPTIONS | {"sets": [pairs_path, analogies_path]}
    return lambda **options: hanvec.compare(
        sentences, output_directory, **default_options | options
    )


def test_ten_rows_are_written_as_tables_and_chart(
    run_comparison, sentences, output_directory, tmp_path
):
    comparison = run_comparison()
    assert list(comparison.rows) == ROW_LABELS
    row_model = hanvec.train(
        sentences, preset="paper", parts="radicals", parts_from="target", **FAST_TRAINING_OPTIONS
    )
    (expected_result,) = hanvec.evaluate(row_model, tmp_path / PAIRS_FILENAME)
    assert comparison.rows["JWE+r+p2"][0].score == expected_result.trained.spearman

    assert list(json.loads((output_directory / "tables.json").read_bytes())["rows"]) == ROW_LABELS
    markdown = (output_directory / "tables.md").read_text("utf-8")
    assert markdown.count("| JWE-n |") == 2
    assert "| Coverage | 4/5 |" in markdown
    chart_texts = set(ElementTree.parse(output_directory / "chart.svg").getroot().itertext())
    assert {*ROW_LABELS, PAIRS_FILENAME} <= chart_texts


def test_interrupted_comparison_trains_only_missing_rows(run_comparison, monkeypatch):
    # The chart is redrawn after each row, which takes longer than training the row.
    monkeypatch.setattr("hanvec.api.compare.draw_comparison_chart", lambda _, path: path.touch())
    with pytest.raises(KeyboardInterrupt):
        run_comparison(progress=RowRecorder(interrupted_label="JWE+r+p2"))
    recorder = RowRecorder()
    assert list(run_comparison(progress=recorder).rows) == ROW_LABELS
    assert recorder.trained_labels == ROW_LABELS[7:]

    recorder = RowRecorder()
    assert "CBOW divided" in run_comparison(swap_gradients=True, progress=recorder).rows
    assert len(recorder.trained_labels) == 5
    with pytest.raises(StoreError, match="differs in its settings"):
        run_comparison(window=2)
    with pytest.raises(StoreError, match="differs in its stop words"):
        run_comparison(stop_words=["医院"])


def test_setting_that_distinguishes_rows_raises_setting_error(run_comparison):
    with pytest.raises(SettingError, match="gradient, model cannot be set"):
        run_comparison(model="cbow", gradient="divided")


def test_synonym_classes_as_gold_set_raise_setting_error(run_comparison, tmp_path):
    classes_path = tmp_path / "classes.txt"
    classes_path.write_text("Aa01A01= 医生 护士\n", "utf-8")
    with pytest.raises(SettingError, match=r"classes\.txt holds synonym classes"):
        run_comparison(sets=[classes_path])
