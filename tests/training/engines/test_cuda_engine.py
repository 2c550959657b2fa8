"""Behaviour specific to the CUDA engine. Without a GPU, it runs in Triton's interpreter."""

import re
import signal
import subprocess
import sys

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import SettingError
from hanvec.training import devices
from hanvec.training.engines.cuda.rate_limits import RowContention
from hanvec.training.models.row_load import SamplingStatistics

from helpers.cli import run_cli
from helpers.corpora import FAST_TRAINING_OPTIONS, get_topic
from helpers.engines import (
    assert_weights_close,
    build_test_plan,
    create_engines,
    generate_random_batch,
)
from helpers.markers import HAS_GPU, requires_triton

pytestmark = requires_triton

BLOCK_SIZE = 16


def create_uniform_contention(program_count, row_load):
    _, plan = build_test_plan({})
    return RowContention(
        max_concurrent_examples=program_count * BLOCK_SIZE,
        input_loads=np.full(plan.input_row_count, row_load),
        output_loads=np.full(plan.word_count, row_load),
    )


def test_several_programs_train_each_example_once():
    rng = np.random.default_rng(0)
    contention = create_uniform_contention(program_count=5, row_load=0.0)
    engine, reference = create_engines("cuda", {}, 24, rng, contention=contention)
    batch = generate_random_batch(rng, 7 * BLOCK_SIZE + 3, group_size=4, block_size=BLOCK_SIZE)
    expected_loss = reference.train_batch(batch, 0)
    assert engine.train_batch(batch, 0) == pytest.approx(expected_loss, rel=2e-3)

    # At this learning rate, the order of the updates has a negligible effect.
    initial_inputs = reference.input_weights.copy()
    engine.train_batch(batch, 1e-4)
    reference.train_batch(batch, 1e-4)
    max_update = abs(reference.input_weights - initial_inputs).max()
    assert_weights_close(engine, reference, 0.02 * max_update)


def test_learning_rate_is_clamped_for_contended_rows():
    rng = np.random.default_rng(1)
    max_learning_rate = 0.004
    row_load = 1 / (BLOCK_SIZE * max_learning_rate)
    contention = create_uniform_contention(program_count=2, row_load=row_load)
    engine, reference = create_engines("cuda", {}, 24, rng, contention=contention)
    batch = generate_random_batch(rng, BLOCK_SIZE, group_size=4, block_size=BLOCK_SIZE)
    engine.train_batch(batch, 0.5)
    reference.train_batch(batch, max_learning_rate)
    assert_weights_close(engine, reference)


def test_rate_limits_fall_with_row_frequency_and_vanish_for_one_program():
    _, plan = build_test_plan({})
    probabilities = 0.5 ** np.arange(1, plan.word_count + 1)
    statistics = SamplingStatistics(
        examples_per_epoch=1e6,
        mean_context_size=6,
        word_probabilities=probabilities,
        negatives_per_example=10 * probabilities,
    )
    contention = RowContention.from_plan(plan, statistics, epoch_count=5)
    input_limits, output_limits = contention.compute_max_learning_rates(4000)
    assert (np.diff(input_limits[: plan.word_count]) > 0).all()
    assert (np.diff(output_limits) > 0).all()
    assert output_limits[0] < 0.025 < output_limits[-1]
    assert min(limits.min() for limits in contention.compute_max_learning_rates(0)) > 100


def test_model_exceeding_gpu_memory_raises_setting_error_with_estimate():
    from hanvec.training.engines.cuda.engine import check_gpu_memory

    _, plan = build_test_plan({})
    check_gpu_memory(plan, 200, free_bytes=10**9)
    with pytest.raises(SettingError, match=r"need about 0\.5 GB on the GPU, and 0\.1 GB is free"):
        check_gpu_memory(plan, 200, free_bytes=10**8)


@pytest.mark.skipif(HAS_GPU, reason="requires a machine without a GPU")
def test_cuda_device_without_gpu_is_an_error(corpus_file, tmp_path, monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET")
    process = run_cli("train", corpus_file, "-o", tmp_path / "model", "--device", "cuda")
    assert process.returncode != 0
    assert "device='cuda' requires" in process.stderr
    assert not (tmp_path / "model").exists()
    assert devices.select_device("auto", None).gpu_name is None


def test_gpu_is_selected_only_for_cuda_device():
    assert devices.select_device("cuda", 1).gpu_name
    assert not devices.select_device("auto", None).gpu_name
    assert not devices.select_device("cpu", None).gpu_name


class EpochRecorder(hanvec.Progress):
    """Records the number of each finished epoch, and sends SIGINT after `last_epoch`."""

    def __init__(self, last_epoch=None):
        self.last_epoch = last_epoch
        self.epoch_numbers = []

    def finished(self, epoch):
        self.epoch_numbers.append(epoch.number)
        if epoch.number == self.last_epoch:
            signal.raise_signal(signal.SIGINT)


def get_epoch_losses(model):
    return model.info()["history"][0]["losses"]


# In both cases the CUDA engine trains one epoch, because the interpreter is slow.
@pytest.mark.parametrize(
    ("first_device", "second_device", "last_epoch"), [("cpu", "cuda", 39), ("cuda", "cpu", 1)]
)
def test_checkpoint_resumes_on_other_device(
    sentences, tmp_path, first_device, second_device, last_epoch
):
    corpus = hanvec.prepare(sentences[:90])
    output = tmp_path / "model"
    options = FAST_TRAINING_OPTIONS | {"epochs": 40}
    with pytest.raises(KeyboardInterrupt):
        hanvec.train(
            corpus, output, device=first_device, progress=EpochRecorder(last_epoch), **options
        )
    recorder = EpochRecorder()
    model = hanvec.train(
        corpus, output, device=second_device, resume=True, progress=recorder, **options
    )
    assert recorder.epoch_numbers == list(range(last_epoch + 1, 41))
    expected_losses = get_epoch_losses(hanvec.train(corpus, **options))
    assert get_epoch_losses(model) == pytest.approx(expected_losses, rel=0.1)
    for word in model.words:
        assert get_topic(model.most_similar(word)[0].word) == get_topic(word)


@pytest.mark.skipif(not HAS_GPU, reason="requires a GPU")
@pytest.mark.parametrize("model_name", ["jwe", "cbow", "skipgram", "cwe", "mge"])
def test_every_model_learns_topics_on_gpu(sentences, model_name):
    options = FAST_TRAINING_OPTIONS | {"model": model_name, "device": "cuda", "threads": 3}
    model = hanvec.train(sentences, **options)
    for word in model.words:
        neighbours = model.most_similar(word, topn=3)
        assert {get_topic(neighbour.word) for neighbour in neighbours} == {get_topic(word)}


def test_kernel_compiles_for_minimum_compute_capability(monkeypatch, pytestconfig):
    """Triton's interpreter accepts code that its compiler rejects."""
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    script = pytestconfig.rootpath / "benchmarks/gpu_compile.py"
    # MGE has a head with two terms, and 300 columns take two tiles, so every branch is compiled.
    command = [sys.executable, script, "--model", "mge", "--dim", "300", "--capability", "80"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert re.search("Tensor core instructions: [1-9]", process.stdout), process.stderr


def test_narrower_tiles_give_same_result(monkeypatch):
    from hanvec.training.engines.cuda.kernel_config import KernelConfig

    build_default_config = KernelConfig.from_plan

    def build_narrow_config(*arguments):
        return build_default_config(*arguments).halve_tile_width().halve_tile_width()

    monkeypatch.setattr(KernelConfig, "from_plan", build_narrow_config)
    rng = np.random.default_rng(2)
    engine, reference = create_engines("cuda", {}, 90, rng)
    batch = generate_random_batch(rng, 20, group_size=4, block_size=BLOCK_SIZE)
    engine.train_batch(batch, 0.004)
    reference.train_batch(batch, 0.004)
    assert_weights_close(engine, reference)


def test_tiles_below_minimum_width_raise_setting_error():
    from hanvec.training.engines.cuda.kernel_config import KernelConfig

    batch = generate_random_batch(np.random.default_rng(0), 4, group_size=4, block_size=BLOCK_SIZE)
    config = KernelConfig.from_plan(build_test_plan({})[1], 16, batch)
    with pytest.raises(SettingError, match="too small for negative=3 and share_negatives=4"):
        config.halve_tile_width()
