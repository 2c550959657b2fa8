"""The features that separate terms from adjacent keywords and verb phrases."""

import random

import numpy as np
import pytest

from hanvec.corpus.terms.features import find_candidates

FILLERS = [chr(0x5000 + index) for index in range(200)]


def compute_features(phrases):
    """Return the features by candidate of a text that has each of `phrases` in a random context."""
    rng = random.Random(0)
    atoms = ["\n"]
    for phrase in phrases:
        atoms += [*rng.sample(FILLERS, 40), *phrase.split(), *rng.sample(FILLERS, 40), "\n"]
    keys = list(dict.fromkeys(atoms))
    candidates = find_candidates(np.array(list(map(keys.index, atoms)), np.int32), keys)
    return {
        term: {name: column[index] for name, column in candidates.features.items()}
        for index, term in enumerate(candidates.terms)
    }


def test_reversed_fraction_counts_the_swapped_pair():
    features = compute_features(["螺丝 螺母"] * 30 + ["螺母 螺丝"] * 10 + ["充电 宝"] * 30)
    assert features["螺丝螺母"]["reversed_fraction"] ** 2 == pytest.approx(0.25)
    assert features["螺母螺丝"]["reversed_fraction"] ** 2 == pytest.approx(0.75)
    assert features["充电宝"]["reversed_fraction"] == 0


def test_reduplication_is_not_a_repeated_character():
    features = compute_features(["艾草 艾叶", "蹦蹦 床"] * 20)
    assert features["艾草艾叶"]["repeats_character"]
    assert not features["蹦蹦床"]["repeats_character"]


def test_first_atom_is_described_by_its_neighbours_in_the_whole_text():
    features = compute_features(["服用 中药", "可以 服用", "草本 植物"] * 20)
    assert features["服用中药"]["first_left_preverb_fraction"] ** 2 == pytest.approx(0.5)
    assert features["草本植物"]["first_left_preverb_fraction"] == 0
