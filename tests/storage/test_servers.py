"""Inputs and outputs on an S3-compatible server and an HTTP server, both on loopback."""

import gzip
import io
import threading
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import InputError
from hanvec.storage.reader import Artifact, read_artifact
from hanvec.storage.upload import upload_artifact
from hanvec.storage.writer import lock_output_directory

from helpers.sample_text import NUMBERED_ROWS, RAW_LINES, RAW_TEXT, format_csv, format_workbook
from helpers.servers import requires_s3

pytestmark = requires_s3

CONTENT_BY_FILENAME = {
    "a.txt": RAW_TEXT.encode(),
    "b": RAW_TEXT.encode("gbk"),
    "c.txt.gz": gzip.compress(RAW_TEXT.encode()),
    "d.csv": format_csv(NUMBERED_ROWS).encode(),
    "新闻 e.xlsx": format_workbook({"一": NUMBERED_ROWS}),
}


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def bucket_url(s3_filesystem):
    url = f"s3://{uuid.uuid4().hex}"
    s3_filesystem.mkdir(url)
    return url


class DirectoryHandler(SimpleHTTPRequestHandler):
    """Serves a directory, and closes the connection early for a file named truncated.txt."""

    def copyfile(self, source, output_file):
        content = source.read()
        output_file.write(content[:-500] if self.path == "/truncated.txt" else content)

    def log_message(self, *_):
        pass

    def handle_one_request(self):
        try:
            super().handle_one_request()
        except ConnectionError:  # The client needed only the headers.
            self.close_connection = True


@pytest.fixture
def http_url(tmp_path):
    """The URL of `tmp_path`, on a server that does not support range requests."""
    handler = partial(DirectoryHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def assert_corpus_files_are_read(directory_url):
    expected_fingerprint = hanvec.prepare(RAW_LINES).fingerprint
    for filename in CONTENT_BY_FILENAME:
        corpus = hanvec.prepare(f"{directory_url}/{filename}", skip_bad_lines=True)
        assert (corpus.fingerprint, corpus.skipped) == (expected_fingerprint, {})
    expected_fingerprint = hanvec.prepare(RAW_LINES * len(CONTENT_BY_FILENAME)).fingerprint
    assert hanvec.prepare(directory_url).fingerprint == expected_fingerprint
    with pytest.raises(InputError, match="does not exist"):
        hanvec.prepare(f"{directory_url}/missing.txt")


def test_corpus_is_read_from_s3(s3_filesystem, bucket_url):
    s3_filesystem.pipe_file(f"{bucket_url}/text/", b"")  # as a web console creates a directory
    for filename, content in CONTENT_BY_FILENAME.items():
        s3_filesystem.pipe_file(f"{bucket_url}/text/{filename}", content)
    assert_corpus_files_are_read(f"{bucket_url}/text")


def test_corpus_is_read_over_http(http_url, tmp_path):
    (tmp_path / "text").mkdir()
    for filename, content in CONTENT_BY_FILENAME.items():
        (tmp_path / "text" / filename).write_bytes(content)
    assert_corpus_files_are_read(f"{http_url}/text")
    assert not hanvec.prepare(f"{http_url}/text/d.csv?signature=a.b").skipped


def test_file_larger_than_a_block_is_read_over_http(http_url, tmp_path):
    (tmp_path / "a.txt").write_text(" " * 6_000_000 + "医生 在 医院", "utf-8")
    assert len(hanvec.prepare(f"{http_url}/a.txt", input="segmented", threads=1).tokens) == 3


def test_failed_connection_is_an_error_despite_skip_bad_lines(http_url, tmp_path):
    (tmp_path / "truncated.txt").write_text(RAW_TEXT, "utf-8")
    with pytest.raises(InputError, match=r"cannot read .*truncated\.txt"):
        hanvec.prepare(f"{http_url}/truncated.txt", skip_bad_lines=True)


def test_vectors_and_models_are_read_over_http(http_url, tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.vec", "2 2\n医生 1 0\n护士 0 1\n")
    (tmp_path / "a.zip").write_bytes(buffer.getvalue())
    hanvec.import_vectors(f"{http_url}/a.zip", tmp_path / "model")
    assert hanvec.load(f"{http_url}/model").words == ["医生", "护士"]


def test_model_is_saved_to_s3_and_loaded(bucket_url, model):
    model.save(f"{bucket_url}/model/")
    assert np.array_equal(hanvec.load(f"{bucket_url}/model").vectors, model.vectors)


def test_concurrent_writers_leave_one_whole_artifact_on_s3(bucket_url, tmp_path):
    url = f"{bucket_url}/model"
    directories = [tmp_path / str(value) for value in range(3)]
    for value, directory in enumerate(directories):
        with lock_output_directory(directory, "model") as writer:
            writer.write(Artifact({}, {"first": np.full(9, value), "second": np.full(9, value)}))
    for _ in range(2):
        with ThreadPoolExecutor(len(directories)) as pool:
            list(pool.map(partial(upload_artifact, url=url), directories))
        arrays = read_artifact(url, "model", verify=True).arrays
        assert np.array_equal(arrays["first"], arrays["second"])
