"""Scoring with a stored blend: the score formula, schema versions and corrupt arrays."""

import zipfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import StoreError
from hanvec.storage.reader import Artifact
from hanvec.synonyms.blend import features, schema
from hanvec.synonyms.blend.classifier import RelationClassifiers, load_packaged_weights
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.pair_keys import pack_pair_keys

VERSION_1 = schema.SCHEMAS[1]


@pytest.fixture(scope="module")
def artifact(tmp_path_factory):
    """A released blend of 20 entries, which records no schema version."""
    directory = tmp_path_factory.mktemp("released")
    with zipfile.ZipFile(Path(__file__).parents[2] / "formats/1.zip") as archive:
        archive.extractall(directory)
    return hanvec.load(directory / "thesaurus").artifact


def score_all_pairs(artifact, **replaced_arrays):
    """Score every pair after replacing arrays of `artifact`. None deletes an array."""
    arrays = artifact.arrays | replaced_arrays
    arrays = {name: array for name, array in arrays.items() if array is not None}
    thesaurus = hanvec.Thesaurus(Artifact(artifact.metadata, arrays))
    return thesaurus.similarities(combinations(thesaurus.words, 2))


def test_scores_match_reference_formula(artifact):
    arrays = artifact.arrays
    words = hanvec.Thesaurus(artifact).words
    tables = {name.removeprefix("blend_"): array for name, array in arrays.items()}
    extractor = features.FeatureExtractor(tables, words, ContextMatrix.from_arrays(arrays))
    pair_keys = pack_pair_keys(*np.triu_indices(len(words), 1))

    def compute_logits(stage, relation):
        prefix = f"{stage.name}_{relation}_"
        matrices = [tables[name].astype(float) for name in sorted(tables) if prefix in name]
        lower_bounds, upper_bounds, *layers = matrices
        activations = extractor.compute_features(stage, pair_keys).clip(lower_bounds, upper_bounds)
        for layer in layers:
            outputs = np.column_stack([activations, np.ones(len(pair_keys))]) @ layer
            activations = np.maximum(outputs, 0)
        return outputs[:, 0]

    stages = VERSION_1.first_stage, VERSION_1.second_stage
    synonym_logits = np.mean([compute_logits(stage, "alike") for stage in stages], 0)
    antonym_logits = np.mean([compute_logits(stage, "opposite") for stage in stages], 0)
    expected = 1 / (1 + np.exp(-synonym_logits)) / (1 + np.exp(3 * antonym_logits))
    np.testing.assert_allclose(score_all_pairs(artifact), expected, rtol=1e-3)


def test_added_and_reordered_feature_code_does_not_change_scores(artifact, monkeypatch):
    def extend_group(compute_group):
        return lambda extractor, pairs: (
            {"added": pairs.left} | dict(reversed(compute_group(extractor, pairs).items()))
        )

    expected = score_all_pairs(artifact)
    groups = {"added": lambda *_: pytest.fail("computed a group that the schema does not name")}
    for name, compute_group in reversed(features._FEATURE_GROUPS.items()):
        groups[name] = extend_group(compute_group)
    monkeypatch.setattr(features, "_FEATURE_GROUPS", groups)
    assert score_all_pairs(artifact) == expected


def test_recorded_version_selects_the_schema(artifact, monkeypatch):
    groups = VERSION_1.first_stage.groups | {"lin": ("log_similarity",)}
    version_2 = schema.FeatureSchema(
        2, replace(VERSION_1.first_stage, groups=groups), VERSION_1.second_stage
    )
    expected = score_all_pairs(artifact)
    monkeypatch.setitem(schema.SCHEMAS, 2, version_2)
    assert score_all_pairs(artifact) == expected
    assert score_all_pairs(artifact, blend_schema_version=np.array([1])) == expected
    with pytest.raises(StoreError, match=r"'first_alike' takes 165 features, but its .* has 163"):
        score_all_pairs(artifact, blend_schema_version=np.array([2]))


def test_unknown_schema_version_raises_store_error(artifact):
    with pytest.raises(StoreError, match=r"feature schema version 99.*upgrade hanvec"):
        score_all_pairs(artifact, blend_schema_version=np.array([99]))


def test_each_truncated_or_missing_blend_array_is_named(artifact):
    names = [name for name in artifact.arrays if name.startswith("blend_")]
    # The lengths of these arrays define the expected sizes of others.
    unchecked_lengths = ("_keys", "_characters", "_a")
    for name in names:
        array = artifact.arrays[name]
        if not name.endswith(unchecked_lengths):
            message = rf"{name.removeprefix('blend_')}' has shape \({len(array) - 1},.*; expected"
            with pytest.raises(StoreError, match=rf"{message} \({len(array)},"):
                score_all_pairs(artifact, **{name: array[1:]})
    with pytest.raises(StoreError, match="array 'blend_traits' is missing"):
        score_all_pairs(artifact, blend_traits=None)


@pytest.mark.parametrize(
    ("name", "corrupt", "message"),
    [
        ("blend_ends", lambda array: array + 1000, r"has values from 1000 to \d+; expected 0 to"),
        ("blend_ends", lambda array: array.astype(np.int32), "has dtype int32; expected int64"),
        ("context_columns", lambda array: array + 1000, "has values from 1000"),
        ("context_values", lambda array: array[1:], r"has shape \(433,\); expected \(434,\)"),
        ("context_offsets", lambda array: array[[0, 2, 1, *range(3, 21)]], "decreases from"),
    ],
)
def test_invalid_kernel_input_raises_store_error(artifact, name, corrupt, message):
    with pytest.raises(StoreError, match=f"array '{name}' {message}"):
        score_all_pairs(artifact, **{name: corrupt(artifact.arrays[name])})


def test_classifiers_round_trip_through_arrays():
    weights = load_packaged_weights()
    latest = schema.LATEST_SCHEMA
    arrays = {}
    for stage in (latest.first_stage, latest.second_stage):
        arrays |= RelationClassifiers.from_arrays(weights, stage).to_arrays(stage)
    weights.pop(schema.SCHEMA_VERSION_KEY, None)
    np.testing.assert_equal(arrays, weights)
