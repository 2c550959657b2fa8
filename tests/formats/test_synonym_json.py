"""Synonyms for Meilisearch, on a real server, and for Typesense."""

import time

import hanvec

from helpers.deployments import read_json
from helpers.search_terms import write_review
from helpers.servers import requires_meilisearch

PAIRS = [("医生", "大夫"), ("乙肝", "乙型肝炎"), ("GDP", "国内生产总值"), ("Wi-Fi", "无线网络")]


def wait_for_task(client, response):
    """Wait until the task that `response` enqueued has finished, and assert that it succeeded."""
    path = f"/tasks/{response.raise_for_status().json()['taskUid']}"
    for _ in range(1200):
        if (task := client.get(path).json())["finishedAt"]:
            break
        time.sleep(0.05)
    assert task["status"] == "succeeded", task


@requires_meilisearch
def test_meilisearch_rules_fire_and_lose_no_document(meilisearch, thesaurus_path, tmp_path):
    path = tmp_path / "synonyms.json"
    review_path = write_review(tmp_path / "review", PAIRS)
    hanvec.export(thesaurus_path, path, format="meilisearch", review=review_path)
    terms = [term for pair in PAIRS for term in pair]
    documents = [{"id": index, "text": f"关于{term}的文章"} for index, term in enumerate(terms)]
    wait_for_task(meilisearch, meilisearch.post("/indexes/test/documents", json=documents))

    def search(query):
        hits = meilisearch.post("/indexes/test/search", json={"q": query}).json()["hits"]
        return {terms[hit["id"]] for hit in hits}

    cases = [*PAIRS, *(pair[::-1] for pair in PAIRS), ("醫生", "大夫"), ("gdp", "国内生产总值")]
    original_matches = {query: search(query) for query, _ in cases}
    assert "大夫" not in original_matches["医生"]
    response = meilisearch.put("/indexes/test/settings/synonyms", json=read_json(path))
    wait_for_task(meilisearch, response)
    for query, synonym in cases:
        assert search(query) >= original_matches[query] | {synonym}


def test_typesense_items_are_one_way_and_chinese(thesaurus_path, tmp_path):
    path = tmp_path / "synonyms.json"
    review_path = write_review(tmp_path / "review", PAIRS[:1])
    hanvec.export(thesaurus_path, path, format="typesense", review=review_path, words=["医生"])
    assert read_json(path) == {
        "items": [
            {"id": "1", "root": "医生", "synonyms": ["大夫", "醫生"], "locale": "zh"},
            {"id": "2", "root": "醫生", "synonyms": ["大夫", "医生"], "locale": "zh"},
        ]
    }
