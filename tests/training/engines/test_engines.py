"""The CPU and CUDA engines against the reference engine.

Without a GPU, the CUDA engine runs in Triton's interpreter.
"""

import numpy as np
import pytest

from helpers.engines import (
    ALL_VARIANTS,
    assert_weights_close,
    create_engines,
    format_test_id,
    generate_random_batch,
)
from helpers.markers import requires_triton

# Relative to the largest update of a batch. The CUDA engine multiplies in half precision.
RELATIVE_TOLERANCES = {"cpu": 2e-4, "cuda": 3e-3}


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=requires_triton)])
def device(request):
    return request.param


def assert_training_matches(device, engine, reference, batch, learning_rate):
    """Train both engines on `batch`, and compare their losses and weights."""
    tolerance = RELATIVE_TOLERANCES[device]
    initial_inputs = reference.input_weights.copy()
    initial_outputs = reference.output_weights.copy()
    expected_loss = reference.train_batch(batch, learning_rate)
    loss = engine.train_batch(batch, learning_rate)
    assert loss == pytest.approx(expected_loss, rel=tolerance / 2)
    max_update = max(
        abs(reference.input_weights - initial_inputs).max(),
        abs(reference.output_weights - initial_outputs).max(),
    )
    assert_weights_close(engine, reference, tolerance * max_update)


@pytest.mark.parametrize("overrides", ALL_VARIANTS, ids=format_test_id)
@pytest.mark.parametrize(
    ("example_count", "group_size", "block_size"), [(6, 1, 1), (41, 4, 16), (14, 3, 3)]
)
def test_every_model_matches_reference(device, overrides, example_count, group_size, block_size):
    rng = np.random.default_rng(0)
    engine, reference = create_engines(device, overrides, 24, rng)
    is_skipgram = overrides.get("model") == "skipgram"
    batch = generate_random_batch(
        rng, example_count, group_size, block_size, is_skipgram=is_skipgram
    )
    assert_training_matches(device, engine, reference, batch, learning_rate=0.02)


@pytest.mark.parametrize("dim", [1, 16, 17, 32, 200, 208, 430])
@pytest.mark.parametrize("overrides", [{}, {"model": "mge"}], ids=["jwe", "mge"])
def test_any_dimension_matches_reference(device, overrides, dim):
    rng = np.random.default_rng(dim)
    engine, reference = create_engines(device, overrides, dim, rng)
    batch = generate_random_batch(rng, 30, group_size=4, block_size=16, negative_count=10)
    assert_training_matches(device, engine, reference, batch, learning_rate=0.003)


@pytest.mark.parametrize(("group_size", "negative_count"), [(32, 100), (1, 100), (32, 1)])
def test_extreme_group_sizes_and_negative_counts_match_reference(
    device, group_size, negative_count
):
    rng = np.random.default_rng(5)
    engine, reference = create_engines(device, {}, 24, rng)
    batch = generate_random_batch(rng, group_size + 5, group_size, group_size, negative_count)
    assert_training_matches(device, engine, reference, batch, learning_rate=0.001)


def test_loss_of_large_logits_matches_reference(device):
    rng = np.random.default_rng(1)
    engine, reference = create_engines(device, {}, 24, rng, weight_scale=5)
    batch = generate_random_batch(rng, 30, group_size=4, block_size=16)
    assert_training_matches(device, engine, reference, batch, learning_rate=0)


def test_empty_batch_leaves_weights_unchanged(device):
    rng = np.random.default_rng(2)
    engine, reference = create_engines(device, {}, 24, rng)
    batch = generate_random_batch(rng, 0, group_size=4, block_size=16)
    assert engine.train_batch(batch, 0.1) == (0, 0)
    assert_weights_close(engine, reference, 0)


def test_uploaded_weights_are_used_by_next_batch(device):
    rng = np.random.default_rng(3)
    engine, reference = create_engines(device, {}, 24, rng)
    for _ in range(2):
        batch = generate_random_batch(rng, 30, group_size=4, block_size=16)
        assert_training_matches(device, engine, reference, batch, learning_rate=0.02)
        engine.input_weights[:] = reference.input_weights[:] = reference.input_weights[::-1]
        engine.output_weights[:] = reference.output_weights[:] = reference.output_weights / 2
        engine.upload_weights()
