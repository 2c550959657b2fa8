"""Session-scoped corpora, models and thesauri that the test modules share."""

import os
import shutil
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

import hanvec

from helpers.corpora import FAST_TRAINING_OPTIONS, generate_topic_sentences
from helpers.manual_inputs import write_manual_inputs

# This import also sets TRITON_INTERPRET, before any test module imports Triton.
from helpers.markers import SKIPS_ARE_DISABLED
from helpers.servers import MEILISEARCH_PATH, find_free_port, run_process

GOLD_DIRECTORY = Path(__file__).parents[2] / "shared/data/gold"

# A shell starts background jobs with SIGINT ignored, and subprocesses inherit that. Some tests send
# SIGINT to a subprocess, so restore the default handler.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def sentences():
    """Token lists whose words each belong to one of four topics."""
    return generate_topic_sentences()


@pytest.fixture(scope="session")
def corpus_file(sentences, tmp_path_factory):
    """`sentences` as raw text, in a file whose name has a space and non-ASCII characters."""
    path = tmp_path_factory.mktemp("corpus") / "语料 1.txt"
    path.write_text("".join("，".join(words) + "。\n" for words in sentences), "utf-8")
    return path


@pytest.fixture(scope="session")
def model_path(corpus_file, tmp_path_factory):
    """The directory of a model trained on `corpus_file` with `FAST_TRAINING_OPTIONS`."""
    path = tmp_path_factory.mktemp("model") / "model"
    hanvec.train(corpus_file, path, **FAST_TRAINING_OPTIONS)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return hanvec.load(model_path)


def build_from_demo_corpus(tmp_path_factory, name, build, **options):
    """Return a copy of the directory that `build` saves, which runs once for all xdist workers."""
    base_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        base_directory = base_directory.parent
    shared_path = base_directory / f"shared-{name}"
    with FileLock(shared_path.with_suffix(".lock")):
        if not shared_path.exists():
            build(hanvec.demo_corpus(), shared_path, **options)
    return shutil.copytree(shared_path, tmp_path_factory.mktemp(name) / build.__name__)


@pytest.fixture(scope="session")
def news_model(tmp_path_factory):
    """A model trained with the default settings on the demo corpus, a month of news."""
    return hanvec.load(build_from_demo_corpus(tmp_path_factory, "news", hanvec.train))


@pytest.fixture(scope="session")
def thesaurus_path(corpus_file, tmp_path_factory):
    """The directory of a `char-radical` thesaurus of `corpus_file`."""
    path = tmp_path_factory.mktemp("thesaurus") / "thesaurus"
    hanvec.thesaurus(corpus_file, path, method="char-radical")
    return path


@pytest.fixture(scope="session")
def news_thesaurus(news_model, tmp_path_factory):
    """A `blend` thesaurus of the demo corpus, loaded from its saved directory."""
    path = build_from_demo_corpus(
        tmp_path_factory, "blend", hanvec.thesaurus, method="blend", vectors=news_model
    )
    return hanvec.load(path)


@pytest.fixture(scope="session")
def synonym_thesaurus_path(news_model, tmp_path_factory):
    """The directory of a thesaurus of the demo corpus, with the default `synonym` method."""
    return build_from_demo_corpus(
        tmp_path_factory, "synonyms", hanvec.thesaurus, vectors=news_model
    )


@pytest.fixture(scope="session")
def synonym_thesaurus(synonym_thesaurus_path):
    return hanvec.load(synonym_thesaurus_path)


@pytest.fixture(scope="session")
def manual_template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("manual")
    write_manual_inputs(directory)
    return directory


@pytest.fixture
def manual_directory(manual_template_directory, tmp_path):
    """A new directory with the files that the manual's commands read."""
    return shutil.copytree(manual_template_directory, tmp_path / "manual")


@pytest.fixture(scope="module")
def s3_filesystem():
    """A client of moto's server. Every S3 client of the process is configured to use it."""
    import fsspec

    port = find_free_port()
    endpoint = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name, value in {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_DEFAULT_REGION": "us-east-1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, value)
        options = {"endpoint_url": endpoint, "key": "test", "secret": "test"}
        monkeypatch.setitem(fsspec.config.conf, "s3", options)
        with run_process(command, f"{endpoint}/moto-api/"):
            yield fsspec.filesystem("s3")


@pytest.fixture
def meilisearch(tmp_path):
    """An HTTP client of a new Meilisearch server."""
    address = f"127.0.0.1:{find_free_port()}"
    command = [MEILISEARCH_PATH, "--no-analytics", "--http-addr", address]
    with (
        run_process(command, f"http://{address}/health", cwd=tmp_path),
        httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def gold_directory():
    """The directory of the published gold sets, which are not distributed with hanvec.

    CI always provides it beside the checkout, so there a missing directory is a failure.
    """
    if not GOLD_DIRECTORY.is_dir():
        message = f"requires the published gold sets in {GOLD_DIRECTORY}, which does not exist"
        if SKIPS_ARE_DISABLED and os.environ.get("CI") == "true":
            pytest.fail(message, pytrace=False)
        pytest.skip(message)
    return GOLD_DIRECTORY


@pytest.fixture(scope="session")
def keyed_vectors_class():
    """gensim's `KeyedVectors` class."""
    if not (find_spec("gensim") or SKIPS_ARE_DISABLED):
        pytest.skip("requires gensim: make conda-packages")
    return import_module("gensim.models").KeyedVectors
