"""One server with a model and several thesauri, and pages in headless Chromium."""

import shutil
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

import hanvec

from helpers.alias_text import generate_alias_sentences
from helpers.cli import run_server
from helpers.corpora import FAST_TRAINING_OPTIONS, TOPICS, generate_topic_sentences
from helpers.reviews import HTML_WORD
from helpers.term_text import generate_term_lines

CHROMIUM_OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SOURCE_NAMES = ["model", "thesaurus", "aliases", "terms"]


@pytest.fixture(scope="package")
def sources_directory(tmp_path_factory):
    """The parent directory of SOURCE_NAMES. The first two have `HTML_WORD` in their vocabulary."""
    sentences = generate_topic_sentences(TOPICS | {"medicine": [*TOPICS["medicine"], HTML_WORD]})
    directory = tmp_path_factory.mktemp("explorer")
    hanvec.train(sentences, directory / "model", **FAST_TRAINING_OPTIONS)
    hanvec.thesaurus(sentences, directory / "thesaurus", method="char-radical")
    hanvec.thesaurus(generate_alias_sentences(), directory / "aliases", threads=1)
    hanvec.thesaurus(generate_term_lines(), directory / "terms", method="lin")
    return directory


@pytest.fixture(scope="package")
def server_url(sources_directory):
    with run_server(*(sources_directory / name for name in SOURCE_NAMES)) as url:
        yield url


@pytest.fixture
def base_url(server_url, sources_directory):
    """The URL of the shared server, whose thesauri have no verdicts."""
    for path in sources_directory.glob("*/review.tsv"):
        path.unlink()
    return server_url


@pytest.fixture
def api(base_url):
    with httpx.Client(base_url=f"{base_url}/api/", trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_OFFLINE_FLAGS
        )


@pytest.fixture
def open_page(browser, base_url):
    """A function that opens a page. A script error or a non-loopback request fails the test."""
    script_errors = []
    requested_urls = []
    with ExitStack() as stack:

        def open_url(query_string=None, *, locale="en-GB", width=1280):
            page = browser.new_page(locale=locale, viewport={"width": width, "height": 720})
            stack.callback(page.close)
            page.on("pageerror", script_errors.append)
            page.on("request", lambda request: requested_urls.append(request.url))
            if query_string is not None:
                page.goto(f"{base_url}/?{query_string}")
            return page

        yield open_url
    assert script_errors == []
    assert [url for url in requested_urls if "http://127.0.0.1" not in url] == []
