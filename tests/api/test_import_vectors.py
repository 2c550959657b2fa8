"""Queries and continued training on a model from `import_vectors`."""

import pytest

import hanvec
from hanvec.core.errors import SettingError

from helpers.cli import run_cli, run_cli_json
from helpers.corpora import FAST_TRAINING_OPTIONS, TOPICS, generate_topic_sentences, get_topic


@pytest.fixture(scope="module")
def vector_file(sentences, tmp_path_factory):
    path = tmp_path_factory.mktemp("pretrained") / "vectors.txt"
    hanvec.export(hanvec.train(sentences, model="skipgram", **FAST_TRAINING_OPTIONS), path)
    return path


def test_imported_model_composes_oov_words(vector_file, tmp_path):
    assert run_cli_json("import", vector_file, "-o", tmp_path / "model")["words"] == 40
    (result,) = run_cli_json("similar", tmp_path / "model", "医药")
    assert result["taken_as"] == "composed"
    assert get_topic(result["neighbours"][0]["word"]) == "medicine"
    assert "imported" in run_cli("info", tmp_path / "model").stdout


def test_continued_training_adds_words_and_preserves_imported_similarities(vector_file):
    base_model = hanvec.import_vectors(vector_file)
    new_sentences = generate_topic_sentences(
        {"medicine": [*TOPICS["medicine"], "大夫"], "sport": [*TOPICS["sport"], "排协"]}
    )
    model = hanvec.train(new_sentences, from_model=base_model, **FAST_TRAINING_OPTIONS)
    assert get_topic(model.most_similar("大夫")[0].word) == "medicine"
    assert get_topic(model.most_similar("排协")[0].word) == "sport"
    expected_cosine = base_model.similarity("河流", "银行")
    assert model.similarity("河流", "银行") == pytest.approx(expected_cosine, abs=1e-5)


def test_thesaurus_rejects_imported_vectors(vector_file, corpus_file):
    with pytest.raises(SettingError, match="not imported ones"):
        hanvec.thesaurus(corpus_file, vectors=hanvec.import_vectors(vector_file))
