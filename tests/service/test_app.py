"""The HTTP service, run as a subprocess on the loopback interface."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import hanvec

from helpers.cli import run_cli, run_server
from helpers.corpora import TOPICS


def create_client(base_url):
    return httpx.Client(base_url=base_url, trust_env=False, timeout=60)


@pytest.fixture(scope="module")
def client(model_path, thesaurus_path):
    with (
        run_server(model_path, thesaurus_path, "--allow-host", "words.test") as base_url,
        create_client(base_url) as client,
    ):
        yield client


def test_server_listens_on_loopback_and_reports_health(client):
    assert client.base_url.host == "127.0.0.1"
    assert client.get("/health").json() == {"status": "ok"}


def test_get_and_post_responses_match_the_python_api(client, model, thesaurus_path):
    def query_route(route, **fields):
        """Return the body of the GET response, after checking that a POST batch equals it."""
        body = client.get(f"/api/{route}", params=fields).raise_for_status().json()
        assert client.post(f"/api/{route}", json=[fields] * 2).json() == [body, body]
        return body

    def query_neighbours(route, **fields):
        neighbours = query_route(route, **fields)["neighbours"]
        return [(neighbour["word"], neighbour["score"]) for neighbour in neighbours]

    expected = model.most_similar("医生", topn=3)
    assert query_neighbours("similar", q="医生", n=3) == expected
    expected = hanvec.load(thesaurus_path).most_similar("医生")
    assert query_neighbours("similar", q="医生", source="thesaurus") == expected
    assert query_route("similar", q="疒", kind="char")["taken_as"] == "component"
    expected = {"score": model.similarity("医生", "医药"), "composed": ["医药"]}
    assert query_route("similarity", a="医生", b="医药") == expected
    expected = model.analogy("医生", "医院", "教练", 5)
    assert query_neighbours("analogy", a="医生", b="医院", c="教练") == expected
    assert query_route("vector", q="医生")["vector"] == model["医生"].tolist()
    (character,) = query_route("characters", q="照")["characters"]
    assert {component["form"] for component in character["components"]} == set("日刀口灬")
    explanation = query_route("explain", a="医生", b="医院")
    assert explanation["characters"] == ["医"]
    assert query_route("synonyms", q="医生")["synonyms"][0]["why"] == explanation


def test_failed_batch_item_does_not_affect_other_items(client):
    content = rb'[{"q": "xyz"}, {"q": ""}, {"q": "\ud800"}, 3, {"q": "\u533b\u751f"}]'
    headers = {"content-type": "application/json"}
    *failures, success = client.post("/api/similar", content=content, headers=headers).json()
    assert "xyz" in failures[0]["error"]
    assert [failure["code"] for failure in failures] == ["unknown_word", *["invalid_field"] * 3]
    assert len(success["neighbours"]) == 10


def test_openapi_document_lists_every_operation(client):
    paths = client.get("/openapi.json").json()["paths"]
    expected_ids = {
        "health_health_get",
        "map_api_map_get",
        "review_api_review_put",
        "review_batch_api_review_post",
        "export_api_export_get",
        "pairs_api_pairs_get",
        "queue_api_queue_get",
        "sources_api_sources_get",
    }
    for (
        route
    ) in "similar similarity analogy vector characters explain synonyms verdict expand".split():
        expected_ids |= {f"{route}_api_{route}_get", f"{route}_batch_api_{route}_post"}
    operations = [operation for methods in paths.values() for operation in methods.values()]
    assert {operation["operationId"] for operation in operations} == expected_ids
    assert "SimilarResponse" in str(paths["/api/similar"]["get"]["responses"]["200"])


@pytest.mark.parametrize(
    ("method", "url", "request_options", "expected_status", "expected_message"),
    [
        ("GET", "/api/similar", {}, 422, "query.q"),
        ("GET", "/api/similar?q=医生&n=0", {}, 422, "query.n"),
        ("GET", "/api/similar?q=医生&topn=3", {}, 422, "query.topn"),
        ("GET", "/api/similar?q=xyz", {}, 404, "xyz"),
        ("GET", "/api/similar?q=%FF%00", {}, 404, "not in the model"),
        ("GET", "/api/similar?q=医生&source=other", {}, 400, "model, thesaurus"),
        ("GET", "/api/vector?q=医生&source=thesaurus", {}, 400, "/api/vector requires a model"),
        ("GET", "/api/similar?q=" + "a" * 9000, {}, 414, "bytes"),
        ("GET", "/api/none", {}, 404, "Not Found"),
        ("POST", "/api/similar", {"json": [{"q": "医生"}] * 1001}, 422, "at most 1000"),
        ("POST", "/api/similar", {"content": b"[{"}, 422, "body"),
        ("POST", "/api/similar", {"content": b" " * 1_100_000}, 413, "bytes"),
        ("POST", "/api/similar", {"content": [b" " * 100_000] * 11}, 413, "bytes"),
        ("PUT", "/api/review", {"json": {"a": "医生", "b": " ", "verdict": "accept"}}, 400, "two"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_requests_return_status_and_error_message(
    client, method, url, request_options, expected_status, expected_message
):
    headers = {"content-type": "application/json"}
    response = client.request(method, url, headers=headers, **request_options)
    assert response.status_code == expected_status
    assert expected_message in response.json()["error"]


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({"host": "other.test"}, 403),
        ({"host": "127.0.0.1.other.test"}, 403),
        ({"origin": "https://other.test"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"host": "localhost:1", "origin": "http://localhost:2"}, 403),
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "words.test"}, 200),
    ],
)
def test_only_same_origin_requests_with_allowed_host_succeed(client, headers, expected_status):
    response = client.get("/api/similar?q=医生", headers=headers)
    assert response.status_code == expected_status
    assert "access-control-allow-origin" not in response.headers


def test_concurrent_verdicts_are_appended_to_existing_review_file(thesaurus_path, tmp_path):
    directory = shutil.copytree(thesaurus_path, tmp_path / "thesaurus")
    review_path = directory / "review.tsv"
    review_path.write_bytes("# 我的备注\r\n河流,湖泊,否".encode("gb18030"))
    with (
        run_server(directory) as base_url,
        create_client(base_url) as client,
        ThreadPoolExecutor(4) as executor,
    ):

        def put_verdict(word, verdict="accept"):
            body = {"a": "医生", "b": word, "verdict": verdict}
            client.put("/api/review", json=body).raise_for_status()

        list(executor.map(put_verdict, [*TOPICS["sport"], "=1+1"]))
        put_verdict("足球", "undecided")
    assert "# 我的备注" in review_path.read_text("gb18030")
    thesaurus = hanvec.load(directory)
    assert set(thesaurus.review.list_accepted("医生")) == {*TOPICS["sport"][1:], "=1+1"}
    assert thesaurus.similarity("河流", "湖泊") == 0


def test_port_in_use_exits_with_one_line_error(client, model_path):
    process = run_cli("serve", model_path, "--port", client.base_url.port)
    assert process.returncode == 1
    assert "cannot listen" in process.stderr
    assert process.stderr.count("\n") == 1


def test_server_handles_a_signal_from_the_moment_that_it_is_ready(model_path):
    handled_urls = []

    def interrupt_server(url):
        signal.raise_signal(signal.SIGINT)
        handled_urls.append(url)  # reached only if the signal raises no KeyboardInterrupt here

    hanvec.serve(model_path, port=0, ready=interrupt_server)
    assert len(handled_urls) == 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
