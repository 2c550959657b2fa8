"""Behaviour specific to the CPU engine: thread-local row copies, and other instruction sets."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from helpers.engines import assert_weights_close, create_engines, generate_random_batch


@pytest.mark.parametrize("thread_index", [0, 2])
def test_thread_local_copies_lose_no_updates(thread_index):
    rng = np.random.default_rng(3)
    engine, reference = create_engines("cpu", {}, 24, rng, thread_count=3)
    batch = generate_random_batch(rng, 600, group_size=4, block_size=8)
    replicated_rows = engine.input_weights[len(engine.output_weights) :]
    initial_values = replicated_rows.copy()
    engine.train_batch(batch, 0.002, thread_index)
    reference.train_batch(batch, 0.002)
    assert not np.array_equal(replicated_rows, initial_values), "no local copy was synchronised"
    assert_weights_close(engine, reference)


def test_synchronisation_covers_every_column_tile():
    # With 300 columns, the output layer has more padding than the input layer.
    rng = np.random.default_rng(6)
    engine, reference = create_engines("cpu", {}, 300, rng, thread_count=32)
    replicated_rows = engine.input_weights[len(engine.output_weights) :]
    initial_values = replicated_rows.copy()
    batch = generate_random_batch(rng, 60, group_size=4, block_size=8)
    engine.train_batch(batch, 0.002, thread_index=31)
    reference.train_batch(batch, 0.002)
    assert (replicated_rows != initial_values).any(axis=0).all()
    assert_weights_close(engine, reference)


def test_updates_from_several_threads_are_summed():
    rng = np.random.default_rng(4)
    engine, reference = create_engines("cpu", {}, 24, rng, thread_count=2)
    initial_inputs = reference.input_weights.copy()
    for thread_index in (0, 1, 0, 1):
        batch = generate_random_batch(rng, 100, group_size=4, block_size=8)
        engine.train_batch(batch, 1e-4, thread_index)
        reference.train_batch(batch, 1e-4)
    max_update = np.abs(reference.input_weights - initial_inputs).max()
    assert_weights_close(engine, reference, 0.02 * max_update)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="requires x86")
@pytest.mark.parametrize(
    "features",
    [
        # NEON has the same tile shapes.
        pytest.param("+avx,+avx2,+fma", id="avx2"),
        # "+avx512f" selects the tile shapes, and "-avx512f" makes LLVM emit them as AVX2 code.
        pytest.param("+avx512f,-avx512f,+avx,+avx2,+fma", id="avx512"),
    ],
)
def test_tile_shapes_of_each_instruction_set_match_reference(features):
    cpu_variables = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": features}
    suite_path = Path(__file__).with_name("test_engines.py")
    test_ids = [
        f"{suite_path}::test_any_dimension_matches_reference[cpu-{model}-200]"
        for model in ("jwe", "mge")
    ]
    process = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *test_ids],
        env=os.environ | cpu_variables,
        capture_output=True,
    )
    assert process.returncode == 0, process.stdout.decode()
