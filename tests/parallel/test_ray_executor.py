"""Preparing, thesaurus building and training on a real two-node Ray cluster on loopback."""

import os
import signal
import subprocess
import time
from importlib.util import find_spec

import numpy as np
import psutil
import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError, TrainingError
from hanvec.corpus import inputs
from hanvec.parallel.connection import open_executor
from hanvec.parallel.ray_cluster import restrict_to_loopback
from hanvec.synonyms.contexts import counting

from helpers.cli import build_command, run_cli
from helpers.corpora import (
    FAST_TRAINING_OPTIONS,
    format_conllu,
    generate_random_trees,
    generate_topic_sentences,
)
from helpers.files import read_directory_files
from helpers.markers import skip_unless
from helpers.term_text import generate_term_lines
from helpers.topics import assert_neighbours_share_topic

pytestmark = skip_unless(find_spec("ray"), "Ray")

EPOCH_COUNT = 12
TRAINING_OPTIONS = FAST_TRAINING_OPTIONS | {"epochs": EPOCH_COUNT}


@pytest.fixture(scope="module")
def cluster():
    with restrict_to_loopback():
        import ray
        from ray.cluster_utils import Cluster

        ray_cluster = Cluster()
        ray_cluster.add_node(num_cpus=1, include_dashboard=False)
        ray_cluster.add_node(num_cpus=1)
        try:
            ray.init(ray_cluster.address, logging_level="critical", log_to_driver=False)
            yield ray_cluster
        finally:
            ray.shutdown()
            ray_cluster.shutdown()


@pytest.fixture
def address(cluster):
    return cluster.address


def get_epoch_losses(model):
    return model.artifact.metadata["history"][0]["losses"]


class RecordingProgress(hanvec.Progress):
    """Records training events, and calls `inject_failure` once, after a third of the run."""

    def __init__(self, inject_failure=None):
        self.inject_failure = inject_failure
        self.token_count = 0
        self.sent_byte_count = 0
        self.has_rolled_back = False

    def outlined(self, outline):
        self.outline = outline

    def trained(self, tokens):
        self.token_count += tokens
        if tokens < 0:
            self.has_rolled_back = True
        failure_token_count = self.outline.tokens * (self.outline.epochs / 3 + 0.1)
        if self.inject_failure and self.token_count > failure_token_count:
            self.inject_failure()
            self.inject_failure = None

    def exchanged(self, size):
        self.sent_byte_count += size


@pytest.mark.parametrize("file_count", [1, 5], ids=["read by the driver", "read by the workers"])
def test_prepared_corpus_equals_local_result(address, tmp_path, monkeypatch, file_count):
    monkeypatch.setattr(inputs, "CHUNK_CHARS", 500)
    monkeypatch.chdir(tmp_path)
    os.mkdir("text")
    for file_index in range(file_count):
        sentences = generate_topic_sentences(sentence_count=300, seed=file_index)
        lines = [*map("，".join, sentences), *generate_term_lines(line_count=300)]
        (tmp_path / f"text/{file_index}.txt").write_bytes("\n".join(lines).encode("gb18030"))
    assert hanvec.prepare("text", "local", dictionary=["河流湖泊"]).term_scores
    hanvec.prepare("text", "cluster", dictionary=["河流湖泊"], ray=address)
    assert read_directory_files(tmp_path / "cluster") == read_directory_files(tmp_path / "local")


def test_only_small_files_are_read_by_the_workers(address, tmp_path, monkeypatch):
    monkeypatch.setattr("hanvec.parallel.ray_executor._MAX_WORKER_FILE_BYTES", 10)
    paths = [tmp_path / name for name in "abc"]
    for path, size in zip(paths, [10, 11, 0], strict=True):
        path.write_bytes(bytes(size))
    with open_executor(address, None) as executor:
        reader_pids = list(executor.map_files(int, lambda _: [os.getpid()], paths))
    assert [pid == os.getpid() for pid in reader_pids] == [False, True, False]


def test_invalid_lines_on_a_worker_are_reported_as_in_a_local_run(address, corpus_file, tmp_path):
    invalid_file = tmp_path / "bad.txt"
    invalid_file.write_bytes(corpus_file.read_bytes() + b"\xff\n")
    with pytest.raises(InputError, match=r"^\S+bad.txt, line 1,201: bytes that are not"):
        hanvec.prepare([corpus_file, invalid_file], encoding="utf-8", ray=address)
    with pytest.warns(UserWarning, match="skipped 2 bad lines"):
        hanvec.prepare([invalid_file] * 2, encoding="utf-8", skip_bad_lines=True, ray=address)


@skip_unless(find_spec("zh_core_web_sm"), "spaCy's Chinese model")
def test_parsed_corpus_equals_local_result(address, tmp_path):
    lines = ["医生在医院里治疗病人。", "渔船回到了港口。"] * 800
    hanvec.prepare(lines, tmp_path / "local", parse=True, threads=1)
    hanvec.prepare(lines, tmp_path / "cluster", parse=True, ray=address)
    assert read_directory_files(tmp_path / "cluster") == read_directory_files(tmp_path / "local")


@pytest.mark.parametrize("contexts", ["window", "dependency"])
def test_lin_thesaurus_equals_local_result(address, tmp_path, monkeypatch, contexts):
    if contexts == "window":
        corpus = hanvec.demo_corpus()
        settings = {"min_count": 30}
    else:
        monkeypatch.setattr(counting, "TOKENS_PER_CHUNK", 97)
        corpus = tmp_path / "trees.conllu"
        corpus.write_text(format_conllu(generate_random_trees()), "utf-8")
        settings = {"classes": "NN,VV", "min_count": 2}
    hanvec.thesaurus(corpus, tmp_path / "local", method="lin", **settings)
    hanvec.thesaurus(corpus, tmp_path / "cluster", method="lin", ray=address, **settings)
    assert read_directory_files(tmp_path / "cluster") == read_directory_files(tmp_path / "local")


def test_two_workers_reach_the_loss_of_local_training(address, sentences):
    progress = RecordingProgress()
    model = hanvec.train(sentences, ray=address, progress=progress, **TRAINING_OPTIONS)
    assert progress.outline.workers == 2
    assert progress.sent_byte_count > 0
    assert progress.token_count == progress.outline.tokens * EPOCH_COUNT
    assert_neighbours_share_topic(model)
    expected_loss = get_epoch_losses(hanvec.train(sentences, **TRAINING_OPTIONS))[-1]
    assert get_epoch_losses(model)[-1] == pytest.approx(expected_loss, rel=0.05)


def test_killed_worker_is_replaced(address, sentences):
    def kill_one_worker():
        children = psutil.Process().children(recursive=True)
        workers = [child for child in children if child.is_running() and "_Replica" in child.name()]
        workers[0].kill()

    progress = RecordingProgress(kill_one_worker)
    model = hanvec.train(sentences, ray=address, progress=progress, **TRAINING_OPTIONS)
    assert progress.has_rolled_back
    assert progress.token_count == progress.outline.tokens * EPOCH_COUNT
    assert_neighbours_share_topic(model)


def test_divergence_on_a_worker_raises_training_error(address, sentences):
    with pytest.raises(TrainingError, match=r"^training diverged"):
        hanvec.train(sentences, ray=address, lr=50, **FAST_TRAINING_OPTIONS)


def test_killed_driver_resumes_from_its_checkpoint(address, corpus_file, tmp_path):
    output_directory = tmp_path / "model"
    arguments = ["train", corpus_file, "-o", output_directory, "--ray", address]
    arguments += ["--dim", 24, "--sample", 0, "--epochs", EPOCH_COUNT]
    command = build_command(*arguments, "--checkpoint-every", 0)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as driver:
        while driver.poll() is None and not any(
            output_directory.glob(".checkpoint-*/manifest.json")
        ):
            time.sleep(0.01)
        driver.kill()
    assert driver.returncode == -signal.SIGKILL
    stderr = run_cli(*arguments, "--resume").stderr
    assert "resuming" in stderr and "2 workers of 1 thread" in stderr, stderr
    model = hanvec.load(output_directory)
    assert np.isfinite(model.vectors).all()
    assert len(get_epoch_losses(model)) == EPOCH_COUNT


def test_training_continues_with_fewer_workers_after_node_failure(cluster, sentences):
    node = cluster.add_node(num_cpus=1)
    progress = RecordingProgress(lambda: cluster.remove_node(node))
    model = hanvec.train(sentences, ray=cluster.address, progress=progress, **TRAINING_OPTIONS)
    assert progress.outline.workers == 3
    assert progress.has_rolled_back
    assert_neighbours_share_topic(model)


def test_cluster_with_cuda_device_raises_setting_error(address, sentences):
    with pytest.raises(SettingError, match="not both"):
        hanvec.train(sentences, ray=address, device="cuda")
