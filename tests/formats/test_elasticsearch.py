"""The parts of the Elasticsearch export that OpenSearch cannot run as they are: IK and the API."""

import pytest

import hanvec
from hanvec.formats import elasticsearch

from helpers.deployments import find_dead_pairs, read_json, search_index
from helpers.opensearch import get_opensearch, requires_opensearch
from helpers.search_terms import write_review
from helpers.synonym_files import list_terms, read_solr_rules

pytestmark = pytest.mark.filterwarnings("ignore:omitted")


@pytest.fixture
def export_directory(thesaurus_path, tmp_path):
    """A function that exports ACCEPTED_PAIRS to a directory, and returns that directory."""
    review_path = write_review(tmp_path / "review")

    def export(name, **options):
        hanvec.export(thesaurus_path, tmp_path / name, review=review_path, **options)
        return tmp_path / name

    return export


def test_ik_dictionary_has_the_terms_as_the_tokenizer_receives_them(export_directory):
    directory = export_directory("ik", format="elasticsearch", analyzer="ik")
    entries = set((directory / "ik.dic").read_text("utf-8").splitlines())
    assert {"乙型肝炎", "大学", "a股", "维生素a", "干隆"} <= entries
    assert not {"A股", "大學", "gdp", "sk-ii", "马克·吐温"} & entries
    assert {"A股", "A4", "C++", "SK-II"} <= read_solr_rules(directory / "synonyms.txt").keys()
    omitted_terms = (directory / "omitted-terms.txt").read_text("utf-8").splitlines()
    assert {"IT", "Bank of China", "β受体", "Москва"} <= set(omitted_terms)


def test_ik_applies_rules_to_ik_smart_tokens_without_phrases(export_directory):
    directory = export_directory("ik", format="elasticsearch", analyzer="ik")
    analysis = read_json(directory / "index.json")["settings"]["analysis"]
    tokenizers = {name: analyzer["tokenizer"] for name, analyzer in analysis["analyzer"].items()}
    assert tokenizers == {"hanvec_text": "ik_max_word", "hanvec_synonyms": "ik_smart"}
    assert analysis["filter"]["hanvec_synonyms"]["lenient"] is False
    query = read_json(directory / "search-template.json")["script"]["source"]["query"]
    text_clause, rule_clause = (clause["match"]["text"] for clause in query["bool"]["should"])
    assert "analyzer" not in text_clause
    assert rule_clause["analyzer"] == "hanvec_synonyms"
    assert rule_clause["auto_generate_synonyms_phrase_query"] is False


def test_synonym_sets_have_at_most_10000_rules():
    rules = [(f"a{number}", [("b", 1)]) for number in range(10_001)]
    files = elasticsearch.render_elasticsearch_directory(rules, "standard", {}, "x", uses_api=True)
    rule_counts = {name: files[name].count("=>") for name in files if name.startswith("synonyms")}
    assert rule_counts == {"synonyms-set-1.json": 10_000, "synonyms-set-2.json": 1}


@requires_opensearch
def test_rules_of_every_synonym_set_fire(export_directory, monkeypatch):
    monkeypatch.setattr(elasticsearch, "MAX_RULES_PER_SET", 40)
    directory = export_directory("api", format="elasticsearch-api")
    rules = read_solr_rules(export_directory("files", format="elasticsearch") / "synonyms.txt")

    # OpenSearch has no synonyms API, so each set is put inline, into the filter that names it.
    definition = read_json(directory / "index.json")
    filters = definition["settings"]["analysis"]["filter"].values()
    assert len(filters) == 3
    for synonym_filter in filters:
        number = synonym_filter.pop("synonyms_set").removeprefix("api-")
        items = read_json(directory / f"synonyms-set-{number}.json")["synonyms_set"]
        assert len({item["id"] for item in items}) == len(items)
        synonym_filter["synonyms"] = [item["synonyms"] for item in items]
    server = get_opensearch()
    template = read_json(directory / "search-template.json")
    documents = list_terms(rules)
    with server.create_index(definition, documents) as index_name:

        def search(requests):
            return search_index(server, index_name, template, requests)

        assert find_dead_pairs(search, rules, documents) == []
