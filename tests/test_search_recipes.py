"""The recipes of docs/search.md, run from a thesaurus of raw text to a reloaded index."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest

from hanvec.synonyms.search_rules import RULE_CLAUSE_BOOST

from helpers.lucene import SolrCore, requires_lucene
from helpers.manual import (
    REPOSITORY_ROOT,
    SERVER_RECIPE_HEADINGS,
    extract_blocks_by_heading,
    run_commands,
)
from helpers.opensearch import get_opensearch, requires_opensearch

BLOCKS_BY_HEADING = extract_blocks_by_heading(REPOSITORY_ROOT / "docs/search.md")
OPENSEARCH_SCRIPTS, SOLR_SCRIPTS, WEIGHTED_SCRIPTS = (
    [block.list_commands() for block in BLOCKS_BY_HEADING[heading]]
    for heading in SERVER_RECIPE_HEADINGS
)


@pytest.fixture
def run_recipe(manual_directory):
    """A function that runs a list of commands, and returns the JSON output of the last."""
    return lambda commands, **variables: json.loads(
        run_commands(commands, manual_directory, **variables)[-1]
    )


@requires_opensearch
def test_opensearch_recipe(run_recipe):
    server = get_opensearch()
    variables = {"URL": server.url, "CONFIG": server.config_directory}
    first_script, reload_script = OPENSEARCH_SCRIPTS
    try:
        assert run_recipe(first_script, **variables)["hits"]["total"]["value"] == 1
        last_query = reload_script[-1:]
        assert run_recipe(last_query, **variables)["hits"]["total"]["value"] == 0
        assert run_recipe(reload_script, **variables)["hits"]["total"]["value"] == 1
    finally:
        server.request("DELETE", "/documents?ignore_unavailable=true")


class SolrHandler(BaseHTTPRequestHandler):
    """Solr's schema, update, select and reload routes over `SolrCore`, as Solr has no package."""

    def do_GET(self):
        assert self.path == "/admin/cores?action=RELOAD&core=documents"
        self._send_json({})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        scores = {}
        match self.path:
            case "/documents/schema":
                self.server.schema_requests.append(json.loads(body))
            case "/documents/update?commit=true":
                self.server.documents += [document["text"] for document in json.loads(body)]
            case _:
                assert self.path == "/documents/select"
                parameters = {name: value for name, (value,) in parse_qs(body).items()}
                core = SolrCore(self.server.config_directory, *self.server.schema_requests)
                request = (parameters["q"], "or", parameters["qf"].split())
                (scores,) = core.search(self.server.documents, [request])
        self._send_json({"numFound": len(scores)})

    def _send_json(self, value):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


@pytest.fixture
def solr_variables(tmp_path):
    """The shell variables of a running `SolrHandler` server."""
    with HTTPServer(("127.0.0.1", 0), SolrHandler) as server:
        server.schema_requests, server.documents = [], []
        server.config_directory = tmp_path / "conf"
        server.config_directory.mkdir()
        threading.Thread(target=server.serve_forever).start()
        yield {"URL": f"http://127.0.0.1:{server.server_port}", "CONFIG": server.config_directory}
        server.shutdown()


@requires_lucene
def test_solr_recipe(run_recipe, solr_variables):
    first_script, reload_script = SOLR_SCRIPTS
    assert f"text_synonyms^{RULE_CLAUSE_BOOST}" in first_script[-1]
    assert run_recipe(first_script, **solr_variables) == {"numFound": 1}
    assert run_recipe(reload_script[-1:], **solr_variables) == {"numFound": 0}
    assert run_recipe(reload_script, **solr_variables) == {"numFound": 1}

    (weighted_script,) = WEIGHTED_SCRIPTS
    first_query = first_script[-1:]
    assert run_recipe(weighted_script + first_query, **solr_variables) == {"numFound": 1}
