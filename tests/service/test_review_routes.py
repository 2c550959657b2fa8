"""The HTTP routes for reviewing."""

import random

import pytest

import hanvec

from helpers.reviews import read_sheet, write_file
from helpers.synonym_files import export_solr_rules


def put_verdict(api, a, b, verdict, **fields):
    return api.put("review", json={"a": a, "b": b, "verdict": verdict, **fields})


def get_queue(api, **parameters):
    return api.get("queue", params={"n": 1000, **parameters}).raise_for_status().json()


def get_pair(item):
    return frozenset([item["a"], item["b"]])


@pytest.mark.filterwarnings("ignore:omitted")
def test_queue_starts_with_exactly_the_exported_pairs_under_any_verdicts(
    api, sources_directory, tmp_path
):
    rng = random.Random(0)
    directory = sources_directory / "thesaurus"
    words = [*hanvec.load(directory), "C++", "大夫", "醫生"]
    for _ in range(4):
        queue = get_queue(api, threshold=1, explain=False)
        rules = export_solr_rules(directory, tmp_path / "rules", threshold=1)
        expected = {frozenset([word, synonym]) for word in rules for synonym in rules[word]}
        pairs = list(map(get_pair, queue["items"]))
        assert len(pairs) == len(set(pairs)) > len(expected) == queue["counts"]["exported"]
        assert set(pairs[: len(expected)]) == expected
        assert {item["section"] for item in queue["items"][: len(expected)]} == {"export"}

        chosen_pairs = [sorted(pair) for pair in rng.sample(pairs, 10)]
        chosen_pairs += [rng.sample(words, 2) for _ in range(10)]
        verdicts = ["accept", "reject", "one-way", "undecided"]
        batch = [{"a": a, "b": b, "verdict": rng.choice(verdicts)} for a, b in chosen_pairs]
        api.post("review", json=[*batch, {"a": rng.choice(words), "verdict": "reject"}])


def test_pages_cover_the_queue_while_verdicts_shrink_it(api):
    expected = list(map(get_pair, get_queue(api, threshold=1, explain=False)["items"]))
    pairs, position = [], -1
    while items := get_queue(api, threshold=1, status="unreviewed", after=position, n=20)["items"]:
        pairs += map(get_pair, items)
        position = items[-1]["position"]
        api.post("review", json=[{"a": i["a"], "b": i["b"], "verdict": "reject"} for i in items])
    assert pairs == expected


def test_queue_filters_and_keeps_the_computed_score(api):
    (item,) = get_queue(api, source="aliases", relation="variant", section="export")["items"]
    assert get_pair(item) == {"瘀血", "淤血"} and all(item["why"]["examples"])
    put_verdict(api, "淤血", "瘀血", "accept", source="aliases", author="李")
    (accepted,) = get_queue(api, source="aliases", status="accept", term="瘀")["items"]
    assert (accepted["score"], accepted["current"]["author"]) == (item["score"], "李")
    assert get_queue(api, source="aliases", status="accept", term="NIKE")["total"] == 0


def test_change_filter_lists_the_pairs_of_the_diff(api, sources_directory):
    result = hanvec.diff(sources_directory / "terms", sources_directory / "thesaurus", threshold=0)
    added, dropped = (
        get_queue(api, threshold=0, against="terms", change=change, section=section)["total"]
        for change, section in [("added", "export"), ("dropped", "near_miss")]
    )
    assert added == result.new_pairs - result.kept_pairs > 0
    assert dropped == result.old_pairs - result.kept_pairs > 0


def test_stale_revision_is_a_conflict(api):
    accepted = put_verdict(api, "医生", "护士", "accept", revision="").json()["current"]
    put_verdict(api, "護士", "醫生", "reject").raise_for_status()
    response = put_verdict(api, "医生", "护士", "undecided", revision=accepted["revision"])
    assert (response.status_code, response.json()["code"]) == (409, "conflict")
    current = api.get("verdict", params={"a": "医生", "b": "护士"}).json()["current"]
    assert current == response.json()["current"]
    assert current["verdict"] == "reject"


def test_invalid_items_of_a_batch_fail_alone(api):
    words = ["计算机，微机", "醫生", "", "1,4-丁二醇"]
    batch = [{"a": "医生", "b": word, "verdict": "accept"} for word in words]
    results = api.post("review", json=batch).json()
    expected = ["invalid_verdict", "invalid_verdict", "invalid_field", "saved"]
    assert [result.get("code") or result["status"] for result in results] == expected


def test_malformed_review_file_stops_reviewing_but_not_queries(api, sources_directory):
    path = write_file(sources_directory / "thesaurus/review.tsv", "医生 护士 acept\n")
    for response in (put_verdict(api, "买", "卖", "reject"), api.get("queue"), api.get("export")):
        assert (response.status_code, response.json()["code"]) == (400, "review_file")
    assert path.read_text("utf-8") == "医生 护士 acept\n"
    assert api.get("similar", params={"q": "医生", "source": "thesaurus"}).is_success


@pytest.mark.parametrize("options", [{}, {"format": "tsv"}, {"accepted_only": True}], ids=str)
def test_download_equals_the_export(api, sources_directory, tmp_path, options):
    put_verdict(api, "医生", "大夫", "one-way", source="aliases")
    hanvec.export(sources_directory / "aliases", tmp_path / "export", **options)
    response = api.get("export", params={"source": "aliases", **options})
    assert response.content == (tmp_path / "export").read_bytes()
    if "format" in options:
        rows = read_sheet(tmp_path / "export")
        items = get_queue(api, source="aliases", section="export")["items"]
        assert [(row["word1"], row["word2"]) for row in rows] == [(i["a"], i["b"]) for i in items]
