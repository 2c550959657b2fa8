"""Measure search quality with rules and with query expansion, and fit the packaged weights.

    python benchmarks/retrieval.py quality DIRECTORY... --work-directory scratch [--write-weights]
    python benchmarks/retrieval.py server DIRECTORY... --work-directory scratch --url URL
    python benchmarks/retrieval.py speed DIRECTORY... --work-directory scratch

The thesaurus of each BEIR directory is built from its documents alone, and is kept in the work
directory. The first, third, fifth... queries are for fitting and for design decisions.
The others are held out, and `quality` and `server` report on them only.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np
from markdown_table import print_header

import hanvec
from hanvec.core.index_tokens import IndexTokens
from hanvec.evaluation.retrieval.beir import JudgedQuery, RetrievalSet, read_retrieval_set
from hanvec.evaluation.retrieval.experiment import Experiment, summarise_metrics
from hanvec.evaluation.retrieval.fitting import fit_weights
from hanvec.evaluation.retrieval.index import SearchIndex
from hanvec.evaluation.retrieval.metrics import compute_metrics
from hanvec.synonyms.expansion.features import ClauseFeatures, WordFeatures
from hanvec.synonyms.expansion.weights import PACKAGED_WEIGHTS_PATH, ExpansionWeights, load_weights
from hanvec.synonyms.selection import DEFAULT_PER_WORD, DEFAULT_THRESHOLD, select_rules
from hanvec.text.analysis import analyse_text

# The untuned weights that every fit starts from, and is shrunk towards.
PRIOR = ExpansionWeights(
    np.zeros(len(WordFeatures._fields), np.float32),
    np.array(ClauseFeatures(is_expansion=-3, cosine=3, is_phrase=-2, is_part=-2), np.float32),
)
Benchmarks = dict[str, tuple[RetrievalSet, hanvec.Thesaurus]]
# The metrics of a system, and those of BM25.
Comparison = tuple[np.ndarray, np.ndarray]


def load_benchmarks(directories: list[Path], work_directory: Path) -> Benchmarks:
    benchmarks = {}
    for directory in directories:
        retrieval_set = read_retrieval_set(directory)
        if not (path := work_directory / directory.name).exists():
            lines = [" ".join(text.split()) for text in retrieval_set.documents]
            hanvec.thesaurus(lines, path, input="raw")
        benchmarks[directory.name] = retrieval_set, hanvec.load(path)
    return benchmarks


def print_comparisons(label: str, comparisons: list[Comparison]) -> None:
    """Print each nDCG@10 with the interval of its difference, then the mean relative gain."""
    cells, gains = [], []
    for metrics, baseline in comparisons:
        system = summarise_metrics(label, metrics, baseline)
        score, difference = system.scores["nDCG@10"], system.differences["nDCG@10"]
        interval = f" [{100 * difference.low:+.1f}, {100 * difference.high:+.1f}]"
        cells.append(f"{100 * score.value:.1f}{'' if metrics is baseline else interval}")
        gains.append(difference.value / baseline[:, 0].mean())
    print(f"| {label} | {' | '.join(cells)} | {np.mean(gains):+.1%} |", flush=True)


def iter_systems(
    experiment: Experiment, weights: ExpansionWeights, packaged_weights: ExpansionWeights
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the name and metrics of each system. `weights` are fitted on the other benchmarks."""
    thesaurus = experiment.thesaurus
    rules = select_rules(
        thesaurus, thesaurus.review, None, DEFAULT_THRESHOLD, DEFAULT_PER_WORD, for_search=True
    )
    yield "BM25", experiment.baseline
    yield "default rules", experiment.run_rules(rules)[0]
    yield "expansion", experiment.run_expansion(weights)
    if experiment.index.tokens == "words":
        yield "weighted rules", experiment.run_weighted_rules(weights)
        without_importance = weights._replace(word=PRIOR.word)
        yield "expansion, all words equally important", experiment.run_expansion(without_importance)
        yield "expansion, packaged weights", experiment.run_expansion(packaged_weights)
        yield "expansion, refitted", experiment.refit_weights(weights)[0]


def measure_quality(benchmarks: Benchmarks, write_weights: bool) -> None:
    experiments, examples = {}, {name: [] for name in benchmarks}
    for tokens in get_args(IndexTokens):
        for name, (retrieval_set, thesaurus) in benchmarks.items():
            index = SearchIndex(retrieval_set.documents, tokens)
            design = Experiment(thesaurus, index, retrieval_set.queries[::2])
            examples[name] += filter(None, design.build_examples(PRIOR))
            index.match_phrase.cache_clear()
            experiments[tokens, name] = Experiment(thesaurus, index, retrieval_set.queries[1::2])

    def fit_without(excluded_name: str | None) -> ExpansionWeights:
        names = [name for name in benchmarks if name != excluded_name]
        return fit_weights([example for name in names for example in examples[name]], PRIOR)

    if write_weights:
        PACKAGED_WEIGHTS_PATH.write_bytes(fit_without(None).to_json())
    weights = {name: fit_without(name) for name in benchmarks}
    print_header([*benchmarks, "mean gain"])
    for tokens in get_args(IndexTokens):
        rows: dict[str, list[Comparison]] = {}
        for name in benchmarks:
            experiment = experiments.pop((tokens, name))
            for label, metrics in iter_systems(experiment, weights[name], load_weights()):
                rows.setdefault(label, []).append((metrics, experiment.baseline))
        for label, comparisons in rows.items():
            print_comparisons(f"{tokens}: {label}", comparisons)


def measure_server(benchmarks: Benchmarks, url: str, tokenizers: list[str]) -> None:
    """Send plain and expanded queries to OpenSearch. For whitespace, the text is segmented."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from helpers.opensearch import OpenSearch

    server = OpenSearch(url)

    def run_queries(index_name: str, queries: list[JudgedQuery], bodies: list[dict]) -> np.ndarray:
        rows = []
        for query, hits in zip(queries, server.search(index_name, bodies, size=10), strict=True):
            scores = np.zeros(max(hits, default=0) + 1, np.float32)
            scores[list(hits)] = list(hits.values())
            rows.append(compute_metrics(scores, query.grades))
        return np.array(rows)

    print_header([*benchmarks, "mean gain"])
    for tokenizer in tokenizers:

        def prepare_text(text: str, tokenizer: str = tokenizer) -> str:
            return " ".join(analyse_text(text)) if tokenizer == "whitespace" else text

        analyzer = {"tokenizer": tokenizer, "filter": ["lowercase"]}
        if tokenizer == "smartcn_tokenizer":  # it makes a comma of every punctuation mark
            analyzer["filter"].append("punctuation")
        analysis = {
            "analyzer": {"default": analyzer},
            "filter": {"punctuation": {"type": "stop", "stopwords": [","]}},
        }
        comparisons, durations = [], np.zeros(2)
        for retrieval_set, thesaurus in benchmarks.values():
            queries = retrieval_set.queries[1::2]
            texts = [prepare_text(query.text) for query in queries]
            expanded = [hanvec.expand_query(thesaurus, text).query for text in texts]
            plain = [{"match": {"text": text}} for text in texts]
            documents = map(prepare_text, retrieval_set.documents)
            with server.create_index({"settings": {"analysis": analysis}}, documents) as index_name:
                metrics = []
                for column, bodies in enumerate([expanded, plain]):
                    start = time.perf_counter()
                    metrics.append(run_queries(index_name, queries, bodies))
                    durations[column] += (time.perf_counter() - start) / len(queries)
            comparisons.append(tuple(metrics))
        print_comparisons(f"{tokenizer}: match", [(plain, plain) for _, plain in comparisons])
        print_comparisons(f"{tokenizer}: expansion", comparisons)
        expanded_ms, plain_ms = 1000 * durations / len(benchmarks)
        print(f"{expanded_ms:.1f} ms per expanded query, {plain_ms:.1f} plain", file=sys.stderr)


def measure_speed(benchmarks: Benchmarks, directories: list[Path], work_directory: Path) -> None:
    """Print CPU times. Each query is expanded once, starting with empty caches."""
    print_header(["first call, s", "mean, ms", "99th percentile, ms", "evaluate, s"])
    for directory, (retrieval_set, thesaurus) in zip(directories, benchmarks.values(), strict=True):
        durations = []
        for text in ["搜索", *(query.text for query in retrieval_set.queries)]:
            start = time.thread_time()
            hanvec.expand_query(thesaurus, text)
            durations.append(time.thread_time() - start)
        milliseconds = 1000 * np.array(durations[1:])
        start = time.process_time()
        hanvec.evaluate(work_directory / directory.name, retrieval=directory)
        evaluate_seconds = time.process_time() - start
        cells = durations[0], milliseconds.mean(), np.percentile(milliseconds, 99), evaluate_seconds
        print(f"| {directory.name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measurement", choices=["quality", "server", "speed"])
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument(
        "--work-directory", type=Path, required=True, help="the directory of the thesauri"
    )
    parser.add_argument("--write-weights", action="store_true", help="refit the packaged weights")
    parser.add_argument("--url", default="http://127.0.0.1:9200", help="of an OpenSearch server")
    parser.add_argument("--tokenizers", nargs="+", default=["whitespace", "standard"])
    arguments = parser.parse_args()
    benchmarks = load_benchmarks(arguments.directories, arguments.work_directory)
    if arguments.measurement == "quality":
        measure_quality(benchmarks, arguments.write_weights)
    elif arguments.measurement == "server":
        measure_server(benchmarks, arguments.url, arguments.tokenizers)
    else:
        measure_speed(benchmarks, arguments.directories, arguments.work_directory)


if __name__ == "__main__":
    main()
