"""Continued training with `from_model`."""

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import SettingError
from hanvec.numeric.linalg import normalise_rows

from helpers.corpora import FAST_TRAINING_OPTIONS, TOPICS, generate_topic_sentences, get_topic
from helpers.engines import BASELINE_VARIANTS, format_test_id

NEW_TOPICS = {
    "medicine": [*TOPICS["medicine"][:5], "疫苗", "口罩"],
    "sky": "月亮 太阳 星星 卫星 火箭 宇宙".split(),
}
ALL_TOPICS = TOPICS | {
    "medicine": TOPICS["medicine"] + NEW_TOPICS["medicine"],
    "sky": NEW_TOPICS["sky"],
}


def import_rows(words, vectors, directory):
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, vectors, strict=True)]
    (directory / "vectors.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return hanvec.import_vectors(directory / "vectors.txt")


@pytest.fixture(scope="module")
def new_sentences():
    return generate_topic_sentences(NEW_TOPICS, 500, seed=1)


@pytest.mark.parametrize("overrides", [{}, *BASELINE_VARIANTS], ids=format_test_id)
def test_new_words_are_learnt_and_base_vectors_are_preserved(sentences, new_sentences, overrides):
    base_model = hanvec.train(sentences, **FAST_TRAINING_OPTIONS | overrides)
    model = hanvec.train(new_sentences, from_model=base_model, threads=1, epochs=8)
    assert set(model.words) == {word for words in ALL_TOPICS.values() for word in words}
    for word in model.words:
        nearest_word = model.most_similar(word)[0].word
        assert get_topic(nearest_word, ALL_TOPICS) == get_topic(word, ALL_TOPICS)
    assert "手术" in dict(model.most_similar("疫苗", topn=11))
    cosines = np.vecdot(normalise_rows(model[base_model.words]), normalise_rows(base_model.vectors))
    assert cosines.min() > 0.8
    assert model.counts.sum() == sum(map(len, sentences + new_sentences))
    assert len(model.info()["history"]) == 2


def test_words_absent_from_new_corpus_keep_their_weights(model, new_sentences):
    continued_model = hanvec.train(new_sentences, from_model=model, threads=2)
    for array_name in ("inputs", "outputs"):
        np.testing.assert_array_equal(
            continued_model.artifact.arrays[array_name][continued_model.words.index("银行")],
            model.artifact.arrays[array_name][model.words.index("银行")],
        )


def test_base_word_is_matched_in_other_script_below_min_count(model, new_sentences):
    continued_model = hanvec.train([*new_sentences, ["經濟", "月亮"]], from_model=model, epochs=1)
    base_count = model.counts[model.words.index("经济")]
    assert continued_model.counts[continued_model.words.index("经济")] == base_count + 1
    assert "經濟" not in continued_model.words


def test_model_is_continued_in_place_with_stored_parts_table(sentences, new_sentences, tmp_path):
    parts_table = tmp_path / "table"
    output = tmp_path / "model"
    parts_table.write_text("河 水 可\n星 日 生\n", "utf-8")
    hanvec.train(sentences, output, parts_table=parts_table, **FAST_TRAINING_OPTIONS)
    parts_table.unlink()
    hanvec.train(new_sentences, output, from_model=output, epochs=1)
    assert sorted(hanvec.load(output).components) == sorted("水可日生")


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"dim": 50}, "dim cannot change to 50 with from_model; the base model has dim=24"),
        ({"model": "cbow"}, "model cannot change to 'cbow' with from_model"),
        ({"preset": "paper"}, "preset='paper' cannot be combined with from_model"),
        ({"script": "keep"}, "script cannot change to 'keep' with from_model"),
    ],
)
def test_changing_inherited_setting_raises_setting_error(
    model, new_sentences, overrides, expected_message
):
    with pytest.raises(SettingError, match=expected_message):
        hanvec.train(new_sentences, from_model=model, **overrides)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
@pytest.mark.parametrize("common_offset", [0, 2])
def test_imported_vectors_with_uneven_norms_continue_at_the_defaults(
    sentences, tmp_path, scale, common_offset
):
    """The file lacks the last two words of each topic."""
    words = [word for topic_words in TOPICS.values() for word in topic_words[:8]]
    rng = np.random.default_rng(0)
    topic_vectors = rng.normal(common_offset, size=(len(TOPICS), 20)).repeat(8, 0)
    vectors = normalise_rows(rng.normal(topic_vectors, 0.5)) * scale
    vectors[::5] *= 30
    base_model = import_rows(words, vectors, tmp_path)
    model = hanvec.train(sentences, from_model=base_model, threads=1)
    assert len(model) == 40
    for word in model.words:
        assert get_topic(model.most_similar(word)[0].word) == get_topic(word)


def test_count_vectors_of_words_absent_from_the_new_corpus_are_kept(model, new_sentences):
    continued_model = hanvec.train(new_sentences, from_model=model, threads=1, epochs=2)
    for word in TOPICS["sport"]:
        np.testing.assert_array_equal(
            continued_model.training_data.count_vectors[continued_model.words.index(word)],
            model.training_data.count_vectors[model.words.index(word)],
        )


@pytest.mark.parametrize(
    "text", ["医生在医院给患者看病。", "银行的贷款", "他每天早上去公园跑步，然后回家吃饭。"]
)
def test_one_sentence_continues_at_the_defaults(news_model, text):
    model = hanvec.train([text], from_model=news_model, threads=1)
    assert all(model.info()["history"][-1]["losses"])
    assert np.vecdot(model[news_model.words], news_model.vectors).min() > 0.9


def test_blend_readout_keeps_imported_words_that_the_corpus_lacks(sentences, tmp_path):
    words = [chr(0x5000 + index) + "子" for index in range(50)]
    vectors = np.random.default_rng(0).normal(size=(len(words), 20))
    base_model = import_rows(words, vectors, tmp_path)
    model = hanvec.train(sentences, from_model=base_model, readout="blend", threads=1)
    assert np.vecdot(model[words], normalise_rows(vectors)).min() > 0.9
