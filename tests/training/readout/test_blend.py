"""The default read-out against a word-by-word implementation of its description in methods.md."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import hanvec
from hanvec.core.arrays import iter_slices
from hanvec.numeric import linalg
from hanvec.text.normalisation import find_han_characters
from hanvec.text.rules import TokenRules
from hanvec.training.models.architectures import build_plan
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.readout import blend
from hanvec.training.readout.mixing_weights import compute_mixing_weights
from hanvec.training.readout.pipeline import compute_plain_vectors, compute_readout
from hanvec.training.run_inputs import resolve_inputs

from helpers.readout import compute_reference_readout

# These cover the segmenter's tags nr, nrfg, nrt, ns and nt, and the traditional script.
PROPER_NOUNS = "林肯 邓小平 刘备 爱因斯坦 巴黎 联合国 羅伯特".split()
NON_COMPOSITIONAL_WORD = "沙发"
# 巴黎车 is not a proper noun, although it starts with one.
COMMON_WORDS = (
    "火车 汽车 车站 车 火 火山 山 水 喝水 河流 医生 医院 医 学生 学院 生 "
    "看看 生生不息 看病 疾病 发生 沙子 下巴 巴黎车 森林 联合 合法 A股 股东 GDP"
).split()

# The words of the fixture `model` that the segmenter's dictionary tags as places or people.
TOPIC_PROPER_NOUNS = "湖泊 海洋 江水 洪水 池塘".split()


def compute_reference_weights(words, counts, proper_nouns):
    """Return each word's character weight in a corpus of at most 100,000 tokens."""
    assert sum(counts) <= 100_000
    return [
        0.1
        * (count / 100) ** -0.3
        * (0.3 if word in proper_nouns else 1)
        * (0.7 if len(find_han_characters(word)) == 1 else 1)
        for word, count in zip(words, counts, strict=True)
    ]


def create_run(rng):
    """Return the default run's inputs for a random text of the words above."""
    spellings = rng.permutation([*PROPER_NOUNS, NON_COMPOSITIONAL_WORD, *COMMON_WORDS])
    tokens = rng.permutation(spellings.repeat(np.geomspace(2000, 5, len(spellings)).astype(int)))
    lines = [line.tolist() for line in np.array_split(tokens, 500)]
    corpus = hanvec.prepare(lines, script="keep")
    user_tables = UserTables({}, [NON_COMPOSITIONAL_WORD])
    return resolve_inputs(corpus, Settings.from_preset(dim=5), user_tables, None)


def generate_weights(rng, row_count):
    """Return rows with a common offset, unequal norms, and one column of very low variance."""
    directions = rng.normal(loc=0.5, size=(row_count, 5)) * [1, 1, 0.7, 0.4, 0.02]
    return np.float32(directions * rng.uniform(0.5, 3, size=(row_count, 1)))


# A word whose compositionality factor is 0 tests no other factor, so there are several seeds.
@pytest.mark.parametrize(("seed", "rows_per_slice"), [(0, 2048), (1, 7), (2, 7)])
def test_blend_readout_of_random_weights_matches_reference(monkeypatch, seed, rows_per_slice):
    for module in (blend, linalg):
        monkeypatch.setattr(
            module, "iter_slices", partial(iter_slices, slice_length=rows_per_slice)
        )
    rng = np.random.default_rng(seed)
    run = create_run(rng)
    plan = build_plan(run.vocabulary, run.settings)
    inputs = generate_weights(rng, plan.input_row_count)
    outputs = generate_weights(rng, plan.word_count)
    readout = compute_readout(compute_plain_vectors(inputs, plan), outputs, run, None)

    expected_vectors, unclipped_factors = compute_reference_readout(
        run.vocabulary.lexicon,
        inputs,
        outputs,
        compute_reference_weights(run.words.spellings, run.words.counts, PROPER_NOUNS),
        0.75 * np.float64(readout.count_vectors),
        non_compositional_words=[NON_COMPOSITIONAL_WORD],
    )
    assert min(unclipped_factors) < 0 and max(unclipped_factors) > 1.2, "a bound is not exercised"
    np.testing.assert_allclose(readout.vectors, expected_vectors, atol=1e-4)


def test_default_model_stores_blend_readout_of_its_weights(model):
    training_data = model.training_data
    expected_vectors, _ = compute_reference_readout(
        model.lexicon,
        training_data.input_weights,
        training_data.output_weights,
        compute_reference_weights(model.words, model.counts, TOPIC_PROPER_NOUNS),
        0.75 * np.float64(training_data.count_vectors),
    )
    np.testing.assert_allclose(model.artifact.arrays["vectors"], expected_vectors, atol=1e-4)


def test_large_corpus_shifts_weight_to_characters_except_for_discovered_terms():
    vocabulary = create_run(np.random.default_rng(0)).vocabulary
    counts = np.full(len(vocabulary.word_counts), 100)
    counts[vocabulary.lexicon.find_row("GDP", "word")] = 10**8
    rules = TokenRules(discovered_terms=("生生不息",))
    weights = compute_mixing_weights(
        replace(vocabulary, word_counts=counts), rules, has_prior=False
    )
    weight_by_word = dict(zip(vocabulary.lexicon.names["word"], weights.characters, strict=True))
    assert weights.count_vector == pytest.approx(0.2)
    assert weight_by_word["火车"] == pytest.approx(0.78)
    assert weight_by_word["生生不息"] == pytest.approx(0.25)
