"""Inputs and outputs at fsspec URLs."""

import gzip
import re
import uuid

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError, StoreError

from helpers.cli import run_cli, run_cli_json
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.files import read_directory_files

fsspec = pytest.importorskip("fsspec")
memory_filesystem = fsspec.filesystem("memory")


@pytest.fixture
def bucket_url(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return f"memory://{uuid.uuid4().hex}"


def read_remote_files(url):
    content_by_path = memory_filesystem.cat(f"{url}/*")
    return {path.rpartition("/")[2]: content for path, content in content_by_path.items()}


def test_remote_directory_gives_the_same_corpus_as_a_local_one(bucket_url, corpus_file, tmp_path):
    lines = corpus_file.read_bytes().splitlines(keepends=True)
    content_by_path = {
        "b.txt.gz": gzip.compress(b"".join(lines[:500])),
        "a/语料 [1].txt": b"".join(lines[500:]),
        ".hidden": b"\xff",
    }
    for relative_path, content in content_by_path.items():
        memory_filesystem.pipe_file(f"{bucket_url}/text/{relative_path}", content)
        local_path = tmp_path / "text" / relative_path
        local_path.parent.mkdir(parents=True, exist_ok=True)
        local_path.write_bytes(content)
    hanvec.prepare(tmp_path / "text", tmp_path / "local")
    hanvec.prepare([f"{bucket_url}/text/"], f"{bucket_url}/prepared")
    assert read_remote_files(f"{bucket_url}/prepared") == read_directory_files(tmp_path / "local")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_remote_model_is_saved_replaced_and_loaded(bucket_url, corpus_file, model_path):
    corpus_url = f"{bucket_url}/prepared"
    model_url = f"{bucket_url}/model"
    hanvec.prepare(corpus_file, corpus_url)
    first_model = hanvec.train(corpus_url, model_url, seed=2, **FAST_TRAINING_OPTIONS)
    assert np.array_equal(hanvec.load(model_url).vectors, first_model.vectors)
    hanvec.train(corpus_url, model_url, **FAST_TRAINING_OPTIONS)
    assert read_remote_files(model_url) == read_directory_files(model_path)
    assert np.array_equal(hanvec.load(model_url).vectors, hanvec.load(model_path).vectors)


def test_review_file_of_a_remote_thesaurus_is_applied(bucket_url, corpus_file):
    thesaurus = hanvec.thesaurus(corpus_file, bucket_url, method="lin")
    rejected_word = thesaurus.most_similar("医生")[0].word
    review_line = f"医生\t{rejected_word}\treject\n"
    memory_filesystem.pipe_file(f"{bucket_url}/review.tsv", review_line.encode())
    assert rejected_word not in dict(hanvec.load(bucket_url).most_similar("医生"))


def test_unrelated_remote_files_are_not_overwritten(bucket_url, corpus_file):
    memory_filesystem.pipe_file(f"{bucket_url}/notes.txt", b"user data")
    for url in (bucket_url, f"{bucket_url}/notes.txt"):
        with pytest.raises(StoreError, match="already exists and is not a hanvec corpus"):
            hanvec.prepare(corpus_file, url)
    assert read_remote_files(bucket_url) == {"notes.txt": b"user data"}


def test_failed_upload_keeps_the_local_result(bucket_url, corpus_file, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError(13, "Access denied")

    monkeypatch.setattr(type(memory_filesystem), "put_file", raise_permission_error)
    with pytest.raises(StoreError, match="Access denied") as error_info:
        hanvec.train(corpus_file, bucket_url, **FAST_TRAINING_OPTIONS)
    staging_directory = re.search(r"the result is in (.+?)\)", str(error_info.value))[1]
    assert len(hanvec.load(staging_directory)) == 40


def test_missing_file_and_unknown_protocol_raise_hanvec_errors(bucket_url):
    with pytest.raises(InputError, match="does not exist"):
        hanvec.prepare(f"{bucket_url}/missing.txt")
    with pytest.raises(SettingError, match="Protocol not known"):
        hanvec.prepare("nonesuch://bucket/news.txt")
    with pytest.raises(SettingError, match="Protocol not known"):
        hanvec.load("nonesuch://bucket/model")


@pytest.mark.usefixtures("bucket_url")  # redirects the cache directory
def test_cli_does_not_normalise_urls_as_paths(corpus_file, tmp_path):
    output_url = f"file://{tmp_path}/model"
    process = run_cli("train", f"file://{corpus_file}", "-o", output_url, "--dim", 8, "--epochs", 1)
    assert process.returncode == 0, process.stderr
    assert run_cli_json("info", output_url) == run_cli_json("info", tmp_path / "model")
