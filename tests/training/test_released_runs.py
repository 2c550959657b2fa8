"""A checkpoint, a partial comparison and a review file in format version 1 remain usable.

The released code wrote tests/formats/1-runs.zip, which must not be regenerated. The archive holds
the script that wrote it, and in expected.json the options and results of that code.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import rjieba

import hanvec

from helpers.readout import compute_reference_readout

ARCHIVE_PATH = Path(__file__).parents[1] / "formats/1-runs.zip"


class RunRecorder(hanvec.Progress):
    def __init__(self):
        self.model_labels = []
        self.resumed_token_count = None
        self.trained_token_count = 0
        self.epoch_numbers = []

    def outlined(self, outline):
        self.model_labels.append(outline.model)

    def resumed(self, tokens):
        self.resumed_token_count = tokens

    def trained(self, tokens):
        self.trained_token_count += tokens

    def finished(self, epoch):
        self.epoch_numbers.append(epoch.number)


def read_json(path):
    return json.loads(Path(path).read_bytes())


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """The contents of expected.json. The archive is unpacked into the working directory."""
    shutil.unpack_archive(ARCHIVE_PATH, tmp_path)
    # A comparison identifies its gold sets by their paths as given, which were relative.
    monkeypatch.chdir(tmp_path)
    return read_json("expected.json")


def test_released_checkpoint_resumes_mid_epoch_and_reaches_released_vectors(expected):
    recorder = RunRecorder()
    options = expected["training_options"]
    model = hanvec.train("corpus.txt", "model", resume=True, progress=recorder, **options)

    tokens_per_epoch = model.counts.sum()
    assert recorder.resumed_token_count == expected["resumed_token_count"]
    assert 2 * tokens_per_epoch < recorder.resumed_token_count < 3 * tokens_per_epoch
    assert recorder.resumed_token_count + recorder.trained_token_count == 4 * tokens_per_epoch
    assert recorder.epoch_numbers == [3, 4]

    # The tolerances allow for the rounding of other processors and BLAS libraries.
    assert model.info()["history"][0]["losses"] == pytest.approx(expected["losses"], rel=1e-4)
    assert list(model.words) == list(expected["vectors"])
    # The archive has only the final vectors, so apply that release's read-out to the weights.
    character_weights = [
        0.7 * (count / 100) ** -0.25 * (0.35 if rjieba.tag(word)[0][1] in ("nr", "ns") else 1)
        for word, count in zip(model.words, model.counts, strict=True)
    ]
    vectors, _ = compute_reference_readout(
        model.lexicon,
        *model.training_data[:2],
        character_weights,
        containing_words_weight=1,
        non_compositional_words=model.training_data.non_compositional,
    )
    np.testing.assert_allclose(vectors[: len(model)], list(expected["vectors"].values()), atol=1e-3)


def test_released_comparison_continues_without_retraining_stored_rows(expected):
    stored_rows = read_json("comparison/tables.json")["rows"]
    recorder = RunRecorder()
    hanvec.compare("corpus.txt", "comparison", progress=recorder, **expected["comparison_options"])

    assert recorder.model_labels == ["JWE+r+p3", "JWE-n"]
    rows = read_json("comparison/tables.json")["rows"]
    assert list(rows) == [*stored_rows, *recorder.model_labels]
    assert {label: rows[label] for label in stored_rows} == stored_rows


def test_released_review_file_applies_when_thesaurus_is_loaded(expected):
    thesaurus = hanvec.load("thesaurus")
    for word, expected_scores in expected["neighbours"].items():
        assert dict(thesaurus.most_similar(word, topn=6)) == pytest.approx(expected_scores)

    # The file accepts 大夫, rejects 护士, and rejects 篮球 but then marks it undecided.
    assert thesaurus.most_similar("医生")[0].word == "大夫"
    assert "护士" not in dict(thesaurus.most_similar("医生"))
    assert "篮球" in dict(thesaurus.most_similar("足球"))
    Path("thesaurus/review.tsv").unlink()
    assert "护士" in dict(hanvec.load("thesaurus").most_similar("医生"))
