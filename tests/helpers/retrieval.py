"""A small generated collection with known aliases, its thesaurus, and its BEIR files."""

import json
from functools import cache

import hanvec

from helpers.alias_text import generate_alias_sentences

# Each of these occurs once, so none has a trained vector.
RARE_DOCUMENTS = ["篮球场，裁判", "铝型材", "玻璃，纤维", "iPhone12Pro", "Wi-Fi，路由器", "3.5mm"]


@cache
def list_documents():
    return [*("，".join(words) for words in generate_alias_sentences()), *RARE_DOCUMENTS]


@cache
def build_thesaurus():
    options = {"dictionary": ["甲状腺功能亢进"], "discover_terms": False, "threads": 1}
    return hanvec.thesaurus(list_documents(), input="raw", **options)


def apply_verdicts(thesaurus, directory, *lines):
    """Return a copy of `thesaurus` with the verdicts `lines`, whose fields are tab-separated."""
    path = directory / "verdicts.tsv"
    path.write_text("".join(f"{line}\n" for line in ["word1\tword2\tverdict", *lines]), "utf-8")
    return thesaurus.reviewed(path)


def write_beir(directory, documents, judged_queries):
    """Write `documents`, and queries that are pairs of a text and its relevant document's index."""
    directory.mkdir(exist_ok=True)
    for filename, prefix, texts in [
        ("corpus.jsonl", "d", documents),
        ("queries.jsonl", "q", [text for text, _ in judged_queries]),
    ]:
        records = [{"_id": f"{prefix}{index}", "text": text} for index, text in enumerate(texts)]
        lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
        (directory / filename).write_text("".join(lines), "utf-8")
    rows = [f"q{index}\td{relevant}\t1\n" for index, (_, relevant) in enumerate(judged_queries)]
    (directory / "qrels.tsv").write_text("".join(["query-id\tcorpus-id\tscore\n", *rows]))
    return directory
