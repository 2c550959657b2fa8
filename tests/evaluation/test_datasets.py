"""Downloading and verifying published gold sets."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import hanvec
from hanvec.core.errors import InputError
from hanvec.evaluation.datasets import GOLD_SETS, RemoteFile

TINY_SET_BYTES = "医生\t护士\t9.5\n足球\t篮球\t8\n河流\t银行\t1.5\nxyz\t河流\t0.5\n".encode()


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    """The file that a loopback HTTP server publishes as the gold set "tiny"."""
    path = tmp_path / "served.txt"
    path.write_bytes(TINY_SET_BYTES)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    # `shutdown` blocks for up to one poll interval, which is 0.5 s by default.
    threading.Thread(
        target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True
    ).start()
    url = f"http://127.0.0.1:{server.server_port}/{path.name}"
    sha256 = hashlib.sha256(TINY_SET_BYTES).hexdigest()
    monkeypatch.setitem(GOLD_SETS, "tiny", RemoteFile(url, sha256))
    monkeypatch.setenv("HANVEC_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield path
    server.shutdown()
    server.server_close()


def test_named_set_is_downloaded_once(model, served_file):
    first_results = hanvec.evaluate(model, "tiny")
    served_file.unlink()
    assert hanvec.evaluate(model, "tiny") == first_results
    assert first_results[0].total == 4


def test_checksum_mismatch_raises_input_error(model, served_file):
    served_file.write_bytes(TINY_SET_BYTES * 2)
    with pytest.raises(InputError, match=r"cannot download tiny.*HANVEC_DATA"):
        hanvec.evaluate(model, "tiny")
    served_file.rename(served_file.parent / "data/tiny.txt")
    with pytest.raises(InputError, match="differs from the published tiny"):
        hanvec.evaluate(model, "tiny")


def test_published_sets_are_parsed_completely(news_model, gold_directory, monkeypatch):
    monkeypatch.setenv("HANVEC_DATA", str(gold_directory))
    results = {result.name: result for result in hanvec.evaluate(news_model, GOLD_SETS)}
    assert results.pop("cilin").overall.targets > 5000
    assert [result.total for result in results.values()] == [240, 297, 960, 953, 1124, 10177, 7636]
    assert results["cos960"].composed.overlap.value == pytest.approx(0.69, abs=0.01)
