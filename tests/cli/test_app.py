"""Behaviour that all commands share: error reporting, signal handling and start-up cost."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

import hanvec

from helpers.cli import build_command, run_cli
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.files import read_directory_files


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("train missing.txt -o model", "missing.txt does not exist"),
        ("train empty.txt -o model", "empty.txt is empty"),
        ("train english.txt -o model", "has no Chinese"),
        ("train short.txt -o model", "minimum count"),
        ("train short.txt -o model --window 0", "window must be"),
        ("train short.txt -o model --model glove", "glove"),
        ("train short.txt -o model --dim many", "--dim"),
        ("train short.txt", "--output"),
        ("train short.txt -o short.txt", "already exists and is not a hanvec model"),
        ("train short.txt -o short.txt/model", "cannot write"),
        ("train model -o other", "contains a model, not a corpus"),
        ("similar missing 医生", "does not exist"),
        ("similar model 医生 xyz", "'xyz' is not in the model"),
        ("similarity model 医生", "two words"),
        ("evaluate model wordsim", "neither a file nor a gold set"),
        ("char a", "not a single Chinese character"),
    ],
)
def test_invalid_input_prints_one_error_line_and_changes_no_files(
    model_path, tmp_path, command_line, expected_message
):
    shutil.copytree(model_path, tmp_path / "model")
    text_by_filename = {"empty.txt": "", "english.txt": "hello world", "short.txt": "你好 世界"}
    for filename, text in text_by_filename.items():
        (tmp_path / filename).write_text(text, "utf-8")
    result = run_cli(*command_line.split(), cwd=tmp_path)
    assert result.returncode > 0
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert expected_message in result.stderr
    assert read_directory_files(tmp_path / "model") == read_directory_files(model_path)
    assert {path.name for path in tmp_path.iterdir()} == {"model", *text_by_filename}


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_interrupted_training_preserves_the_existing_model(
    corpus_file, model_path, tmp_path, signal_name
):
    output_directory = shutil.copytree(model_path, tmp_path / "model")
    # The run cannot finish before the signal: its 10,000 progress lines overflow the pipe buffer.
    command = build_command(
        "train", corpus_file, "-o", output_directory, "--epochs", 10_000, "--sample", 0
    )
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert any(line.startswith("epoch") for line in process.stderr)
        process.send_signal(signal.Signals[signal_name])
        _, stderr = process.communicate(timeout=30)
    assert process.returncode != 0
    assert "Traceback" not in stderr
    assert hanvec.info(output_directory) == hanvec.info(model_path)
    hanvec.train(corpus_file, output_directory, **FAST_TRAINING_OPTIONS)
    assert read_directory_files(output_directory) == read_directory_files(model_path)


def list_imported_modules(*arguments):
    """Run hanvec with `arguments`, and return the names of the modules that it imports."""
    command = [sys.executable, "-X", "importtime", "-m", "hanvec", *arguments]
    stderr = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    return {line.split("|")[-1].strip() for line in stderr.splitlines()}


def test_help_does_not_import_numpy_or_rich():
    modules = list_imported_modules("--help")
    assert "typer" in modules
    assert not modules & {"numpy", "rich"}


def test_model_query_does_not_import_numba_or_scipy(model_path):
    modules = list_imported_modules("similar", model_path, "医药")
    assert "numpy" in modules
    assert not modules & {"numba", "scipy"}


def test_compilation_is_reported_once_and_only_on_a_cache_miss(tmp_path):
    vectors_path = tmp_path / "vectors.txt"
    vectors_path.write_text("医生 1 0\n护士 0 1\n", "utf-8")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba-cache")}
    for expected_notice_count in (1, 0):
        result = run_cli("import", vectors_path, "-o", tmp_path / "model", env=environment)
        assert result.returncode == 0, result.stderr
        assert result.stderr.count("compiling") == expected_notice_count
