"""Replacing a single output file."""

import os
import resource
import stat
from pathlib import Path

import pytest
from xopen import xopen

from hanvec.core.errors import StoreError
from hanvec.storage.writer import open_output_file, open_output_text, write_atomically


@pytest.mark.parametrize(
    ("suffix", "signature"),
    [(".txt", "医".encode()), (".gz", b"\x1f\x8b"), (".bz2", b"BZh"), (".zst", b"\x28\xb5")],
)
def test_output_is_compressed_by_its_suffix(tmp_path, suffix, signature):
    path = tmp_path / f"output{suffix}"
    with open_output_text(path) as file:
        file.write("医生\n")
    assert path.read_bytes().startswith(signature)
    with xopen(path, threads=0) as file:
        assert file.read() == "医生\n"
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("target_exists", [True, False])
def test_symbolic_link_is_written_through(tmp_path, target_exists):
    target_path = tmp_path / "deployed/synonyms"
    target_path.parent.mkdir()
    if target_exists:
        target_path.write_text("old")
    link_path = tmp_path / "link.txt"
    link_path.symlink_to("deployed/synonyms")
    with open_output_text(link_path) as file:
        file.write("new")
    assert link_path.is_symlink()
    assert target_path.read_text() == "new"


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_replaced_file_keeps_its_mode_and_is_private_until_then(tmp_path, mode):
    path = tmp_path / "output.txt"
    path.touch()
    path.chmod(mode)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
        assert stat.S_IMODE(temporary_path.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == mode


@pytest.mark.parametrize(
    ("path", "expected_message"),
    [
        (".", "it is a directory"),
        ("..", "it is a directory"),
        ("pipe", "not a regular file"),
        ("loop", "symbolic links"),
        ("missing/output.txt", "No such file"),
        ("a" * 300, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_output_path_raises_store_error(tmp_path, monkeypatch, path, expected_message):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    os.symlink("loop", "loop")
    with pytest.raises(StoreError, match=expected_message), write_atomically(Path(path)):
        pass


def test_file_that_is_open_as_a_stream_is_not_replaced(tmp_path):
    with (
        (tmp_path / "log").open("a") as log_file,
        pytest.raises(StoreError, match="not a regular file"),
        write_atomically(Path(f"/dev/fd/{log_file.fileno()}")),
    ):
        pass


@pytest.mark.filterwarnings("error")  # includes an exception in a compressor's finaliser
@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_full_disk_raises_store_error_and_keeps_the_old_file(tmp_path, suffix):
    path = tmp_path / f"output{suffix}"
    path.write_text("old")
    original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, original_limits[1]))
    try:
        with pytest.raises(StoreError, match="File too large"), open_output_file(path) as file:
            for _ in range(100):
                file.write(os.urandom(3000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)
    assert os.listdir(tmp_path) == [path.name]
    assert path.read_text() == "old"
