"""Loads and saves that overlap, with each interleaving forced."""

from pathlib import Path

import numpy as np
import pytest

from hanvec.storage import reader, upload
from hanvec.storage.reader import Artifact, list_array_filenames, read_artifact, read_manifest
from hanvec.storage.writer import lock_output_directory

fsspec = pytest.importorskip("fsspec")


def save_values(path, first_value, second_value):
    arrays = {"first": np.full(9, first_value), "second": np.full(9, second_value)}
    with lock_output_directory(path, "model") as writer:
        writer.write(Artifact({}, arrays))


def load_values(path):
    arrays = read_artifact(path, "model", verify=True).arrays
    return arrays["first"][0], arrays["second"][0]


def run_before_call(monkeypatch, module, function_names, call_index, action):
    """Run `action` before the call `call_index` of the functions; return a list of the calls."""
    calls = []

    def wrap_function(function):
        def call_function(*arguments):
            calls.append(function)
            if len(calls) == call_index + 1:
                action()
            return function(*arguments)

        return call_function

    for name in function_names:
        monkeypatch.setattr(module, name, wrap_function(getattr(module, name)))
    return calls


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize("call_index", range(4))
@pytest.mark.parametrize("scheme", ["", "file://"])
def test_load_during_a_save_returns_a_whole_artifact(tmp_path, monkeypatch, scheme, call_index):
    path = f"{scheme}{tmp_path}/model"
    save_values(path, 1, 1)
    function_names = ["download_files", "compute_sampled_checksum", "compute_checksum"]
    run_before_call(
        monkeypatch, reader, function_names, call_index, lambda: save_values(path, 2, 2)
    )
    assert load_values(path) in [(1, 1), (2, 2)]


# The second case shares an array with the replaced artifact, which the other writer deletes.
@pytest.mark.parametrize("values", [(2, 2), (1, 2), (3, 2)])
@pytest.mark.parametrize("other_values", [(3, 3), (1, 3)])
@pytest.mark.parametrize("call_index", range(9))
def test_two_writers_leave_one_whole_artifact(
    tmp_path, monkeypatch, call_index, values, other_values
):
    url = f"file://{tmp_path}/remote"
    save_values(url, 1, 1)
    save_values(tmp_path / "own", *values)
    save_values(tmp_path / "other", *other_values)
    calls = run_before_call(
        monkeypatch,
        upload,
        ["resolve_filesystem", "read_manifest", "list_remote_files"],
        call_index + 1,
        lambda: upload.upload_artifact(tmp_path / "other", url),
    )
    upload.upload_artifact(tmp_path / "own", url)
    assert len(calls) > call_index + 1
    assert load_values(url) in [values, other_values]


def test_upload_deletes_only_old_unreferenced_files(tmp_path, monkeypatch):
    url = f"file://{tmp_path}/remote"
    save_values(url, 1, 1)
    partial_path = tmp_path / "remote/.partial-other"
    partial_path.touch()
    save_values(url, 2, 2)
    assert partial_path.exists()
    monkeypatch.setattr(upload, "_MIN_ABANDONED_FILE_AGE_SECONDS", -1)
    save_values(url, 2, 2)
    expected_names = {"manifest.json", *list_array_filenames(read_manifest(url))}
    assert {path.name for path in partial_path.parent.iterdir()} == expected_names


def test_save_over_an_open_artifact_under_windows_rules(tmp_path, monkeypatch):
    save_values(tmp_path / "model", 1, 1)
    mapped_paths = set(tmp_path.glob("model/*.npy"))

    def refuse_mapped_paths(function):
        def call_function(*paths, **keywords):
            if mapped_paths.intersection(paths):
                raise PermissionError(13, "Access is denied")
            return function(*paths, **keywords)

        return call_function

    for name in ("replace", "unlink"):
        monkeypatch.setattr(Path, name, refuse_mapped_paths(getattr(Path, name)))
    save_values(tmp_path / "model", 1, 2)
    assert load_values(tmp_path / "model") == (1, 2)
    mapped_paths.clear()
    save_values(tmp_path / "model", 1, 2)
    assert len(list(tmp_path.glob("model/*.npy"))) == 2


def test_thesaurus_may_be_saved_beside_a_kept_review(tmp_path):
    (tmp_path / "review.tsv").write_text("verdicts")
    with lock_output_directory(tmp_path, "thesaurus") as writer:
        writer.write(Artifact({}, {}))
    assert (tmp_path / "review.tsv").read_text() == "verdicts"


@pytest.mark.parametrize("filename", [".DS_Store", "Thumbs.db", "desktop.ini", "._model"])
def test_file_manager_metadata_does_not_block_an_output_directory(tmp_path, filename):
    (tmp_path / filename).write_bytes(b"\0\1")
    save_values(tmp_path, 1, 2)
    assert load_values(tmp_path) == (1, 2)
    assert (tmp_path / filename).exists()
