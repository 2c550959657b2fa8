"""Exported directories deployed on OpenSearch or Lucene, behind one search interface.

A search function takes a list of (query, operator, uses_rules), and returns for each the scores by
document index. With rules, it runs the query that docs/search.md prescribes.
"""

import json
import shutil
from contextlib import contextmanager
from functools import partial

from hanvec.synonyms.search_rules import RULE_CLAUSE_BOOST

from helpers.lucene import SolrCore


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def render_template(server, template, **parameters):
    """Return the query that `server` renders from the search template `template`."""
    body = {"source": template["script"]["source"], "params": parameters}
    return server.request("POST", "/_render/template", body)["template_output"]["query"]


@contextmanager
def install_directory(server, directory):
    """Copy `directory` to the configuration directory of `server` for the duration."""
    installed_directory = shutil.copytree(directory, server.config_directory / directory.name)
    try:
        yield
    finally:
        shutil.rmtree(installed_directory)


def search_index(server, index_name, template, requests):
    """Run `requests` on an index that was created from the export that has `template`."""
    placeholder = "QUERY"
    query_texts = {
        operator: json.dumps(
            render_template(server, template, query=placeholder, operator=operator)
        )
        for operator in ("and", "or")
    }
    queries = [
        json.loads(query_texts[operator].replace(f'"{placeholder}"', json.dumps(query)))
        if uses_rules
        else {"match": {"text": {"query": query, "operator": operator}}}
        for query, operator, uses_rules in requests
    ]
    return server.search(index_name, queries)


@contextmanager
def deploy_on_opensearch(server, directory, documents):
    """Index `documents` as the elasticsearch export `directory` says; yield a search function."""
    with (
        install_directory(server, directory),
        server.create_index(read_json(directory / "index.json"), documents) as index_name,
    ):
        template = read_json(directory / "search-template.json")
        yield partial(search_index, server, index_name, template)


def search_solr(
    directory, documents, requests, schema_filenames=("schema.json",), boost=RULE_CLAUSE_BOOST
):
    """Index `documents` as the solr-schema export `directory` says, and run `requests`."""
    core = SolrCore(directory.parent, *(read_json(directory / name) for name in schema_filenames))
    rule_fields = ["text", f"text_synonyms^{boost}"]
    return core.search(
        documents,
        [
            (query, operator, rule_fields if uses_rules else ["text"])
            for query, operator, uses_rules in requests
        ],
    )


def find_dead_pairs(search, rules, documents):
    """Return the (term, synonym) pairs of `rules` for which the term does not find the synonym.

    Every synonym must be one of `documents`. All tokens of a query are required, so that a shared
    character does not count as a match.
    """
    index_by_document = {document: index for index, document in enumerate(documents)}
    results = search([(term, "and", True) for term in rules])
    return [
        (term, synonym)
        for (term, synonyms), scores in zip(rules.items(), results, strict=True)
        for synonym in (term, *synonyms)
        if index_by_document[synonym] not in scores
    ]


def find_lossy_queries(search, queries):
    """Return each (query, operator) that matches a document without rules but not with them."""
    cases = [(query, operator) for query in queries for operator in ("and", "or")]
    results = search([(*case, uses_rules) for case in cases for uses_rules in (False, True)])
    return [
        case
        for case, original, expanded in zip(cases, results[::2], results[1::2], strict=True)
        if original.keys() - expanded.keys()
    ]
