"""Training with a pretrained prior, with real encoders from the Hugging Face hub."""

import os
import random
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import SettingError
from hanvec.training import loop
from hanvec.training.readout import encoders

from helpers.cli import run_cli
from helpers.corpora import FAST_TRAINING_OPTIONS, TOPICS, generate_topic_sentences
from helpers.markers import skip_unless

pytestmark = skip_unless(find_spec("sentence_transformers"), "the extra prior")

DOMAIN_TOPICS = TOPICS | {
    "phones": "苹果 华为 小米 三星 手机 屏幕 充电 电池".split(),
    "food": "香蕉 葡萄 橙子 西瓜 米饭 面包".split(),
}
# These words occur five times each, among the words of every topic.
RARE_WORDS = ["大夫", "钞票", "猫", "狗"]


def generate_domain_sentences():
    rng = random.Random(0)
    words = [word for topic_words in DOMAIN_TOPICS.values() for word in topic_words]
    rare_sentences = [
        [*rng.sample(words, 4), word, *rng.sample(words, 4)] for word in RARE_WORDS * 5
    ]
    return generate_topic_sentences(DOMAIN_TOPICS, 6000) + rare_sentences


@pytest.fixture(scope="module")
def prior_model_path(tmp_path_factory):
    """A model with the default prior, whose transformer encodes only some of the words."""
    path = tmp_path_factory.mktemp("prior") / "model"
    static_source, transformer_source = encoders.DEFAULT_SOURCES
    sources = static_source, transformer_source._replace(max_word_count=50)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(encoders, "DEFAULT_SOURCES", sources)
        options = FAST_TRAINING_OPTIONS | {"dim": 64}
        hanvec.train(generate_domain_sentences(), path, prior="default", **options)
    return path


@pytest.fixture(scope="module")
def prior_model(prior_model_path):
    return hanvec.load(prior_model_path)


def save_static_encoder(directory, tokens):
    """Save a model2vec model with a random vector for each of `tokens`, and return `directory`."""
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models

    id_by_token = {token: index for index, token in enumerate(["[UNK]", *tokens])}
    tokenizer = Tokenizer(models.WordLevel(id_by_token, unk_token="[UNK]"))
    vectors = np.random.default_rng(0).standard_normal((len(id_by_token), 12), np.float32)
    StaticModel(vectors, tokenizer).save_pretrained(directory)
    return directory


@pytest.fixture(scope="module")
def encoder_path(tmp_path_factory):
    words = [word for topic_words in TOPICS.values() for word in topic_words]
    tokens = sorted({*words, *"".join(words), "蜘蛛"})
    return save_static_encoder(tmp_path_factory.mktemp("encoder"), tokens)


def test_domain_sense_of_a_frequent_word_outweighs_the_prior(prior_model):
    assert prior_model.most_similar("苹果")[0].word in DOMAIN_TOPICS["phones"]
    assert prior_model.similarity("苹果", "华为") > prior_model.similarity("苹果", "香蕉")


@pytest.mark.parametrize(("word", "expected_neighbour"), [("钞票", "货币"), ("猫", "狗")])
def test_prior_determines_the_neighbours_of_a_rare_word(prior_model, word, expected_neighbour):
    assert expected_neighbour in dict(prior_model.most_similar(word, topn=3))


def test_unseen_words_with_unseen_characters_are_comparable(prior_model):
    assert prior_model.resolve_kind("蚂蚁") == "composed"
    assert prior_model.similarity("蚂蚁", "昆虫") > prior_model.similarity("蚂蚁", "宪法") + 0.2


@pytest.mark.parametrize(("query", "topic"), [("医", "medicine"), ("氵", "water")])
def test_characters_and_components_stay_in_the_space(prior_model, query, topic):
    assert prior_model.most_similar(query)[0].word in TOPICS[topic]


def test_stored_model_answers_without_the_encoder_libraries(prior_model, prior_model_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(sys.argv[2:])); import hanvec;"
        "model = hanvec.load(sys.argv[1]); model.embed('蚂蚁很小');"
        "print(model.info()['prior'], model.similarity('蚂蚁', '医生'))"
    )
    blocked_modules = ["torch", "tokenizers", *encoders._REQUIRED_MODULES]
    command = [sys.executable, "-c", script, prior_model_path, *blocked_modules]
    prior_name, similarity = subprocess.check_output(command, text=True).split()
    assert prior_name == "default"
    assert float(similarity) == pytest.approx(prior_model.similarity("蚂蚁", "医生"))


def test_training_without_the_option_imports_no_hub_client(corpus_file):
    script = (
        "import sys, hanvec; hanvec.train(sys.argv[1], dim=8, epochs=1);"
        "print(*{'huggingface_hub', 'torch'} & sys.modules.keys())"
    )
    assert not subprocess.check_output([sys.executable, "-c", script, corpus_file]).strip()


@pytest.mark.parametrize("options", [[], ["--model", "cbow"]])
def test_command_accepts_a_local_directory(corpus_file, encoder_path, tmp_path, options):
    arguments = ["--dim", "24", "--epochs", "2", "--prior", encoder_path, *options]
    run_cli("train", corpus_file, "-o", tmp_path / "model", *arguments)
    model = hanvec.load(tmp_path / "model")
    assert model.info()["prior"] == str(encoder_path)
    assert model.resolve_kind("蜘蛛") == "composed"
    np.testing.assert_allclose(model.norms, 1, atol=1e-5)


def test_words_unknown_to_the_encoder_do_not_become_similar(sentences, tmp_path):
    unknown_words = [words[0] for words in TOPICS.values()]
    tokens = [word for words in TOPICS.values() for word in words[1:]]
    prior = save_static_encoder(tmp_path, sorted({*tokens, *"".join(tokens + unknown_words)}))
    model = hanvec.train(sentences, prior=prior, **FAST_TRAINING_OPTIONS)
    assert max(model.similarities(combinations(unknown_words, 2))) < 0.2


def test_continued_training_requires_the_prior_again(sentences, encoder_path):
    base_model = hanvec.train(sentences, prior=encoder_path, **FAST_TRAINING_OPTIONS)
    with pytest.raises(SettingError, match="give prior again"):
        hanvec.train(sentences[:50], from_model=base_model)
    model = hanvec.train(sentences[:50], from_model=base_model, prior=encoder_path, threads=1)
    assert np.vecdot(model[base_model.words], base_model.vectors).min() > 0.9


def test_unusable_prior_is_reported_before_training(sentences, encoder_path, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_train_weights", lambda *_: pytest.fail("training started"))
    truncated_path = shutil.copytree(encoder_path, tmp_path / "truncated")
    (truncated_path / "model.safetensors").write_bytes(b"truncated")
    english_path = save_static_encoder(tmp_path / "english", ["doctor", "river"])
    for prior, message in [
        (tmp_path / "missing", "'.*missing' is not a directory"),
        ("./missing", "is not a directory"),
        ("no such/model name", "cannot load the prior 'no such/model name'"),
        (tmp_path, "cannot load the prior"),
        (truncated_path, "cannot load the prior '.*truncated'"),
        (english_path, "use a Chinese or multilingual model"),
        ("", "prior must be"),
        (True, "prior must be"),
    ]:
        with pytest.raises(SettingError, match=message):
            hanvec.train(sentences, prior=prior)


def test_model_stores_the_prior_of_each_word(prior_model):
    word_priors = prior_model.training_data.word_priors.astype(np.float32)
    cosines = word_priors @ word_priors[prior_model.words.index("大夫")]
    assert word_priors.shape == prior_model.vectors.shape
    assert cosines.max() == pytest.approx(1, abs=0.01)
    assert cosines[prior_model.words.index("医生")] > cosines[prior_model.words.index("香蕉")]


def test_transformer_loads_without_printing(capfd):
    encoder = encoders.load_encoder(encoders.DEFAULT_SOURCES[1].location)
    assert encoder.encode_words(["医生", "大夫"]).shape == (2, 384)
    assert capfd.readouterr() == ("", "")


def test_very_long_hub_timeout_reaches_the_hub(tmp_path):
    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requested_paths.append(self.path)
            self.send_error(404)

    requested_paths = []
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_ETAG_TIMEOUT": "1500000000",
        }
        code = "import hanvec; hanvec.train([], prior='some/model')"
        subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
        server.shutdown()
    assert "/some/model/resolve/main/config.json" in requested_paths


def test_missing_extra_is_reported_before_the_corpus_is_read(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "model2vec", None)
    with pytest.raises(SettingError, match=r"pip install '\.\[prior\]'"):
        hanvec.train(tmp_path / "missing.txt", prior="default")
