"""Count the dead rules and the lost documents of a thesaurus's export, on OpenSearch and Lucene.

    PYTHONPATH=tests python benchmarks/search_rules.py THESAURUS TEXT_FILE

The index has each exported term as a document, and a sample of the lines of TEXT_FILE. A pair is
dead if a query for its first term does not find its second. The queries that may lose a document
are sampled terms, alone and in their context, each with the operators AND and OR. The analyser ik
needs HANVEC_OPENSEARCH_URL to name a local server that has the plugin and the exported dictionary.
"""

import argparse
import random
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import hanvec

from helpers.deployments import (
    deploy_on_opensearch,
    find_dead_pairs,
    find_lossy_queries,
    search_solr,
)
from helpers.opensearch import get_opensearch
from helpers.synonym_files import list_terms, read_solr_rules

LINE_COUNT = 2_000
TERM_COUNT = 100
CONTEXT_LENGTH = 4


def sample_queries(terms: list[str], lines: list[str]) -> list[str]:
    """Return random `terms` that occur in `lines`, alone and with the text around them."""
    text = "\n".join(lines)
    found_terms = [term for term in terms if term in text]
    queries = []
    for term in random.Random(1).sample(found_terms, min(TERM_COUNT, len(found_terms))):
        start = text.index(term)
        queries += [term, text[max(0, start - CONTEXT_LENGTH) : start + len(term) + CONTEXT_LENGTH]]
    return queries


def print_result(
    label: str, search: Callable[..., Any], rules: dict[str, list[str]], lines: list[str]
) -> None:
    dead_pairs = find_dead_pairs(search, rules, list_terms(rules))
    queries = sample_queries(list(rules), lines)
    lossy_queries = find_lossy_queries(search, queries)
    print(
        f"{label}: {len(rules)} rules; {len(dead_pairs)} of {sum(map(len, rules.values()))} pairs "
        f"are dead {dead_pairs[:10]}; {len(lossy_queries)} of {2 * len(queries)} queries lose a "
        f"document {lossy_queries[:10]}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("thesaurus")
    parser.add_argument("text_file", type=Path)
    parser.add_argument("--analyzer", nargs="+", default=["standard", "smartcn"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    thesaurus = hanvec.load(arguments.thesaurus)
    lines = random.Random(1).sample(arguments.text_file.read_text("utf-8").split("\n"), LINE_COUNT)
    for analyzer in arguments.analyzer:
        with tempfile.TemporaryDirectory() as directory_name:
            directory = Path(directory_name, "benchmark-elasticsearch")
            hanvec.export(thesaurus, directory, format="elasticsearch", analyzer=analyzer)
            rules = read_solr_rules(directory / "synonyms.txt")
            documents = list_terms(rules) + lines
            with deploy_on_opensearch(get_opensearch(), directory, documents) as search:
                print_result(f"OpenSearch, {analyzer}", search, rules, lines)
            if analyzer != "ik":
                directory = Path(directory_name, "benchmark-solr")
                hanvec.export(thesaurus, directory, format="solr-schema", analyzer=analyzer)
                search = partial(search_solr, directory, documents)
                print_result(f"Lucene, {analyzer}", search, rules, lines)


if __name__ == "__main__":
    main()
