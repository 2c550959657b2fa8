"""The `hanvec demo` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_table
from hanvec.core.types import VectorKind

# Each item is a query, the kind to look it up as, and the kind of neighbours to list.
_EXAMPLE_QUERIES: list[tuple[str, VectorKind, VectorKind]] = [
    ("医生", "word", "word"),
    ("足球", "word", "word"),
    ("银行", "word", "word"),
    ("照", "char", "word"),
    ("河", "char", "word"),
    ("疒", "component", "char"),
    ("疒", "component", "word"),
]
_SYNONYM_QUERIES = ["印尼", "冬季", "确保", "许多", "十分", "比如"]
# The default for this corpus is 5, which gives more entries and takes longer to rank.
_THESAURUS_MIN_COUNT = 20


def demo(
    output: Annotated[
        Path | None, Option("-o", "--output", help="The directory to save the model in.")
    ] = None,
    thesaurus_output: Annotated[
        Path | None, Option("--thesaurus", help="The directory to save the thesaurus in.")
    ] = None,
    epochs: options.EpochCount = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Learn vectors and synonyms from a month of People's Daily, and show example queries."""
    from hanvec.cli.progress import ConsoleProgress
    from hanvec.synonyms.selection import DEFAULT_THRESHOLD

    corpus_path = hanvec.demo_corpus()
    with ConsoleProgress() as progress:
        model = hanvec.train(corpus_path, output, epochs=epochs, progress=progress)
        thesaurus = hanvec.thesaurus(
            corpus_path,
            thesaurus_output,
            vectors=model,
            min_count=_THESAURUS_MIN_COUNT,
            progress=progress,
        )
    neighbours_by_title = {}
    for query, query_kind, kind in _EXAMPLE_QUERIES:
        neighbours = model.most_similar(query, topn=8, kind=kind, query_kind=query_kind)
        title = f"{kind}s near the {query_kind} {query}"
        neighbours_by_title[title] = [word for word, _ in neighbours]
    for query in _SYNONYM_QUERIES:
        neighbours_by_title[f"synonyms of {query}"] = [
            word for word, score in thesaurus.most_similar(query) if score >= DEFAULT_THRESHOLD
        ]
    if as_json:
        print_json(neighbours_by_title)
    else:
        print_table([(title, " ".join(words)) for title, words in neighbours_by_title.items()])
