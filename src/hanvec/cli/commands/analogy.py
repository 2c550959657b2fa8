"""The `hanvec analogy` command."""

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_table, report_composed_queries


def analogy(
    source: options.ModelPath,
    a: str,
    b: str,
    c: str,
    count: options.ResultCount = 5,
    as_json: options.JsonFlag = False,
) -> None:
    """Find the words that are to C as B is to A."""
    model = hanvec.Model.load(source)
    neighbours = model.analogy(a, b, c, count)
    composed_queries = report_composed_queries(model, [a, b, c])
    if as_json:
        records = [neighbour._asdict() for neighbour in neighbours]
        print_json({"query": [a, b, c], "composed": composed_queries, "neighbours": records})
    else:
        print_table([(word, f"{score:.3f}") for word, score in neighbours])
