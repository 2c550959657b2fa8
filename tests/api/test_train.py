"""`hanvec.train`: the quality of its models, its arguments and its errors."""

import json
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError, TrainingError

from helpers.corpora import FAST_TRAINING_OPTIONS, TOPICS, get_topic
from helpers.engines import ALL_VARIANTS, format_test_id
from helpers.files import read_directory_files


@pytest.mark.parametrize("overrides", ALL_VARIANTS, ids=format_test_id)
@pytest.mark.parametrize(("threads", "readout"), [(1, "plain"), (3, "blend")])
def test_every_model_learns_topics(sentences, overrides, threads, readout):
    options = FAST_TRAINING_OPTIONS | overrides | {"threads": threads, "readout": readout}
    if "gradient" in overrides:
        # With only 40 words, JWE's undivided gradient almost diverges at the default rate.
        options["lr"] = 0.01
    model = hanvec.train(sentences, **options)
    assert sorted(model.words) == sorted(word for words in TOPICS.values() for word in words)
    for word in model.words:
        neighbours = model.most_similar(word, topn=3)
        assert {get_topic(neighbour.word) for neighbour in neighbours} == {get_topic(word)}


def test_single_thread_output_is_determined_by_seed(corpus_file, model_path, tmp_path):
    hanvec.train(corpus_file, tmp_path / "model", **FAST_TRAINING_OPTIONS)
    assert read_directory_files(tmp_path / "model") == read_directory_files(model_path)
    reseeded_model = hanvec.train(corpus_file, seed=2, **FAST_TRAINING_OPTIONS)
    assert not np.allclose(reseeded_model.vectors, hanvec.load(model_path).vectors)


class EventRecorder(hanvec.Progress):
    def __init__(self):
        self.outline = None
        self.token_counts = []
        self.epochs = []

    def outlined(self, outline):
        assert not self.token_counts
        self.outline = outline

    def trained(self, tokens):
        self.token_counts.append(tokens)

    def finished(self, epoch):
        self.epochs.append(epoch)


def test_progress_reports_outline_all_tokens_and_decreasing_loss(sentences):
    recorder = EventRecorder()
    model = hanvec.train(sentences, progress=recorder, **FAST_TRAINING_OPTIONS | {"threads": 2})
    token_count = sum(map(len, sentences))
    assert (recorder.outline.tokens, recorder.outline.words) == (token_count, 40)
    assert sum(recorder.token_counts) == FAST_TRAINING_OPTIONS["epochs"] * token_count
    losses = [epoch.loss for epoch in recorder.epochs]
    assert losses == model.info()["history"][0]["losses"]
    untrained_loss = (model.settings["negative"] + 1) * np.log(2)
    assert untrained_loss > losses[0] > losses[-1] > 0


def test_gensim_keywords_and_numpy_scalars_are_accepted(sentences):
    model = hanvec.train(sentences, vector_size=np.int64(24), alpha=0.03, workers=1, epochs=2)
    assert json.loads(json.dumps(model.settings)).items() >= {"dim": 24, "lr": 0.03}.items()


@pytest.mark.parametrize(
    ("token_filter", "expected_words"),
    [("han", {"𠮷野家", "二〇〇八年"}), ("words", {"𠮷野家", "二〇〇八年", "A股", "GDP"})],
)
def test_token_filter_selects_vocabulary(token_filter, expected_words):
    lines = [["𠮷野家", "二〇〇八年", "A股", "GDP", "1998", "。", "长" * 101]] * 50
    model = hanvec.train(lines, tokens=token_filter, **FAST_TRAINING_OPTIONS)
    assert set(model.words) == expected_words
    assert set(model.characters) >= set("𠮷野家二〇八年")


def test_parts_table_replaces_packaged_components(sentences, tmp_path):
    parts_table = tmp_path / "parts.txt"
    parts_table.write_text("河 水 可\n湖 水 胡\n鬱 林\n", "utf-8")
    model = hanvec.train(sentences, parts_table=parts_table, **FAST_TRAINING_OPTIONS)
    assert sorted(model.components) == sorted("水可胡")


def test_non_compositional_words_are_trained_without_characters(sentences, tmp_path):
    word_list = tmp_path / "words.txt"
    word_list.write_text("冠軍\n咖啡\n", "utf-8")
    model = hanvec.train(
        sentences, model="cwe", non_compositional=word_list, **FAST_TRAINING_OPTIONS
    )
    assert "冠军" in model
    assert not set("冠军") & set(model.characters)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"dim": 0}, "dim must be an integer from 1 to 4,096, not 0"),
        ({"dim": 2.5}, "dim must be an integer"),
        ({"lr": float("nan")}, "lr must be a number"),
        ({"threads": 0}, "threads must be"),
        ({"model": "glove"}, "model must be one of"),
        ({"epoch": 3}, "epoch is not a setting"),
        ({"model": "cbow", "parts": "radicals"}, "parts='radicals' requires model='jwe'"),
        ({"parts": "none", "parts_table": "table"}, "parts_table requires a model with parts"),
        ({"resume": True}, "resume and checkpoint_every require output"),
    ],
)
def test_invalid_settings_raise_before_corpus_is_read(options, expected_message):
    with pytest.raises(SettingError, match=expected_message):
        hanvec.train("no such file", **options)


def test_corpus_below_min_count_raises_input_error():
    with pytest.raises(InputError, match=r"minimum count \(min_count=5\)"):
        hanvec.train(["你好 世界"])


def test_corpus_of_single_word_lines_raises_training_error():
    with pytest.raises(TrainingError, match="not one word per line"):
        hanvec.train([["你好"], ["世界"]] * 10, **FAST_TRAINING_OPTIONS)


def test_model_exceeding_memory_raises_setting_error(sentences, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(SettingError, match="GB of memory"):
        hanvec.train(sentences)


@pytest.mark.parametrize("learning_rate", [1, 10])
@pytest.mark.parametrize("preset", [None, "paper"])
def test_diverging_run_raises_and_saves_nothing(sentences, tmp_path, preset, learning_rate):
    output = tmp_path / "model"
    with pytest.raises(TrainingError, match=f"diverged with lr={learning_rate},"):
        hanvec.train(sentences, output, preset=preset, lr=learning_rate, **FAST_TRAINING_OPTIONS)
    assert not output.exists()


def test_undertrained_vectors_warn_at_call_site():
    with pytest.warns(UserWarning, match="nearly the same vector") as caught_warnings:
        hanvec.train(hanvec.demo_corpus(), preset="paper", epochs=1)
    assert caught_warnings.pop(UserWarning).filename == __file__


def test_illness_component_is_near_illness_words_in_news_model(news_model):
    illness_characters = set("病症疗癌疾患医疫瘤痛")
    words = [neighbour.word for neighbour in news_model.most_similar("疒")]
    assert sum(not illness_characters.isdisjoint(word) for word in words) >= 7
    assert {"病", "患"} <= dict(news_model.most_similar("疒", topn=15, kind="char")).keys()


@pytest.mark.parametrize(
    ("word", "expected_neighbour"), [("医生", "患者"), ("北京", "上海"), ("巴黎", "伦敦")]
)
def test_related_words_without_shared_characters_are_near_in_news_model(
    news_model, word, expected_neighbour
):
    assert expected_neighbour in dict(news_model.most_similar(word, topn=50))


def test_shared_character_does_not_outweigh_context_in_news_model(news_model):
    neighbours = dict(news_model.most_similar("医生", topn=30))
    assert {"病人", "患者"} <= neighbours.keys()
    assert {"考生", "学生", "发生", "先生"}.isdisjoint(neighbours)
