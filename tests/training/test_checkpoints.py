"""An interrupted run resumes to identical bytes, and leaves the previous model intact."""

import json
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

import hanvec
from hanvec.core.errors import StoreError

from helpers.cli import build_command, run_cli
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.files import read_directory_files

EPOCH_COUNT = 40
LONG_RUN_OPTIONS = FAST_TRAINING_OPTIONS | {"epochs": EPOCH_COUNT}
LONG_RUN_FLAGS = [
    argument for name, value in LONG_RUN_OPTIONS.items() for argument in (f"--{name}", value)
]
# The epochs of the model that the fixture `output_directory` holds initially.
PREVIOUS_EPOCH_COUNT = FAST_TRAINING_OPTIONS["epochs"]

# Kills and resumes a run until it finishes, and prints the number of kills. Each attempt is forked
# from one initialised process, so that the kills occur during training and not during imports.
KILL_LOOP_SCRIPT = """
import json, os, random, signal, sys, time, hanvec
corpus, output, options, *valid_epoch_counts = sys.argv[1:]
hanvec.train(corpus, epochs=1, dim=24, threads=1)
rng = random.Random(0)
for kill_count in range(400):
    child_pid = os.fork()
    if child_pid == 0:
        hanvec.train(corpus, output, resume=True, checkpoint_every=0.004, **json.loads(options))
        os._exit(0)
    time.sleep(rng.uniform(0, 0.03 + 0.004 * kill_count))
    os.kill(child_pid, signal.SIGKILL)
    _, wait_status = os.waitpid(child_pid, 0)
    if wait_status != signal.SIGKILL:
        print(kill_count)
        sys.exit(1 if wait_status else 0)
    assert str(hanvec.info(output)["settings"]["epochs"]) in valid_epoch_counts
sys.exit("the run did not finish in 400 attempts")
"""


def interrupt_main_thread(timeout=5):
    """Send SIGINT from a training thread, and wait until `defer_signals` has recorded it.

    `signal.raise_signal` would not wake the main thread, so training would finish its epoch first.
    """
    deferring_handler = signal.getsignal(signal.SIGINT)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    deadline = time.monotonic() + timeout
    while signal.getsignal(signal.SIGINT) is deferring_handler and time.monotonic() < deadline:
        time.sleep(0.001)


class TokenCounter(hanvec.Progress):
    """Counts resumed and trained tokens, and sends SIGINT after `max_step_count` steps."""

    def __init__(self, max_step_count=None):
        self.max_step_count = max_step_count
        self.step_count = 0
        self.resumed_token_count = 0
        self.trained_token_count = 0

    def resumed(self, tokens):
        self.resumed_token_count = tokens

    def trained(self, tokens):
        self.trained_token_count += tokens
        self.step_count += 1
        if self.step_count == self.max_step_count:
            interrupt_main_thread()


@pytest.fixture(scope="module")
def expected_files(corpus_file, tmp_path_factory):
    """The files of an uninterrupted run."""
    output = tmp_path_factory.mktemp("uninterrupted") / "model"
    hanvec.train(corpus_file, output, **LONG_RUN_OPTIONS)
    return read_directory_files(output)


@pytest.fixture
def output_directory(model_path, tmp_path):
    """A directory that already holds a model."""
    return shutil.copytree(model_path, tmp_path / "model")


def run_until_interrupted(corpus, output, step_count=50, **options):
    """Train for `step_count` steps, interrupt the run, and return its `TokenCounter`."""
    counter = TokenCounter(step_count)
    with pytest.raises(KeyboardInterrupt):
        hanvec.train(corpus, output, progress=counter, **LONG_RUN_OPTIONS | options)
    return counter


def test_resumed_run_neither_loses_nor_repeats_steps(corpus_file, expected_files, tmp_path):
    output = tmp_path / "model"
    trained_token_count = 0
    for step_count in (1, 37, 90):
        interrupted_counter = run_until_interrupted(corpus_file, output, step_count)
        assert interrupted_counter.step_count == step_count
        trained_token_count += interrupted_counter.trained_token_count
    counter = TokenCounter()
    hanvec.train(corpus_file, output, resume=True, progress=counter, **LONG_RUN_OPTIONS)
    assert counter.resumed_token_count == trained_token_count > 0
    assert read_directory_files(output) == expected_files


def test_continued_training_resumes_to_identical_bytes(corpus_file, model, tmp_path):
    expected_output = tmp_path / "uninterrupted"
    output = tmp_path / "interrupted"
    hanvec.train(corpus_file, expected_output, from_model=model, **LONG_RUN_OPTIONS)
    run_until_interrupted(corpus_file, output, from_model=model)
    hanvec.train(corpus_file, output, from_model=model, resume=True, **LONG_RUN_OPTIONS)
    assert read_directory_files(output) == read_directory_files(expected_output)


def test_run_resumes_with_different_thread_count(corpus_file, tmp_path):
    output = tmp_path / "model"
    first_counter = run_until_interrupted(corpus_file, output, threads=3)
    second_counter = TokenCounter()
    options = LONG_RUN_OPTIONS | {"threads": 2}
    model = hanvec.train(corpus_file, output, progress=second_counter, **options)
    trained_token_count = first_counter.trained_token_count + second_counter.trained_token_count
    assert trained_token_count == EPOCH_COUNT * model.counts.sum()


def test_checkpoint_of_different_run_is_neither_resumed_nor_overwritten(
    corpus_file, sentences, tmp_path
):
    output = tmp_path / "model"
    first_counter = run_until_interrupted(corpus_file, output)
    with pytest.raises(StoreError, match="differs from this run in its window"):
        hanvec.train(corpus_file, output, resume=True, window=2, **LONG_RUN_OPTIONS)
    with pytest.raises(StoreError, match="differs from this run in its corpus"):
        hanvec.train(sentences, output, resume=True, **LONG_RUN_OPTIONS)
    assert run_until_interrupted(corpus_file, output, window=2).resumed_token_count == 0
    last_counter = run_until_interrupted(corpus_file, output, resume=True)
    assert last_counter.resumed_token_count == first_counter.trained_token_count


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_cli_saves_checkpoint_on_signal(corpus_file, output_directory, signal_number):
    arguments = ["train", corpus_file, "-o", output_directory, *LONG_RUN_FLAGS]
    command = build_command(*arguments, "--epochs", 10_000, "--resume")
    for expected_message in ("epoch 3/", "resuming"):
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any(expected_message in line for line in process.stderr)
            time.sleep(random.Random(signal_number).random() / 10)
            process.send_signal(signal_number)
            stderr = process.stderr.read()
        assert "--resume" in stderr
        assert "Traceback" not in stderr
        assert process.returncode == 130
    assert hanvec.info(output_directory)["settings"]["epochs"] == PREVIOUS_EPOCH_COUNT


def test_repeatedly_killed_run_resumes_to_identical_bytes(
    corpus_file, expected_files, output_directory
):
    command = [sys.executable, "-c", KILL_LOOP_SCRIPT, corpus_file, output_directory]
    command += [json.dumps(LONG_RUN_OPTIONS), str(PREVIOUS_EPOCH_COUNT), str(EPOCH_COUNT)]
    kill_count = int(subprocess.check_output(command))
    assert kill_count >= 10
    assert read_directory_files(output_directory) == expected_files


def test_full_disk_preserves_checkpoint_and_previous_model(
    corpus_file, expected_files, output_directory, tmp_path
):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    prepared_corpus = tmp_path / "prepared"
    hanvec.prepare(corpus_file, prepared_corpus)
    first_counter = run_until_interrupted(prepared_corpus, output_directory)
    arguments = ["train", prepared_corpus, "-o", output_directory, *LONG_RUN_FLAGS, "--resume"]
    process = run_cli(*arguments, "--checkpoint-every", 0.01, preexec_fn=limit_file_size)
    assert process.returncode == 1
    assert "no checkpoint was saved" in process.stderr
    assert "epoch 40/40" in process.stderr
    assert "Traceback" not in process.stderr
    assert hanvec.info(output_directory)["settings"]["epochs"] == PREVIOUS_EPOCH_COUNT

    counter = TokenCounter()
    hanvec.train(
        prepared_corpus, output_directory, resume=True, progress=counter, **LONG_RUN_OPTIONS
    )
    assert counter.resumed_token_count == first_counter.trained_token_count
    assert read_directory_files(output_directory) == expected_files
