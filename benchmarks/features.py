"""Measure the time and peak memory of each feature and its baseline, and print Markdown tables.

python benchmarks/features.py CORPUS --folder SCRATCH --domain FILE --retrieval DIRECTORY \
    --pairs FILE --analogies FILE [--inputs-only] [--only REGEX]
"""

import argparse
import os
import re
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from api_calls import read_queries, sample_words
from feature_inputs import PAIRS_CASES, TRAINING_CASES, InputCache
from measurement import Measurement, measure_process, measure_server

import hanvec

GENSIM_JOBS_SCRIPT = Path(__file__).with_name("gensim_jobs.py")
API_CALLS_SCRIPT = Path(__file__).with_name("api_calls.py")
MAX_RUN_COUNT = 3
MAX_REPEATED_SECONDS = 3
VERDICT_COUNT = 1000

MODELS = ("100 KB", "corpus")
THESAURUSES = ("thesaurus, 2 MB", "thesaurus")
DEFAULT_CORPUS_VARIANTS = ("100 KB", "corpus", "traditional", "short lines", "pairs")

Measurements = tuple[Measurement, Measurement | None]
"""The results of hanvec and of the baseline, if it has one, on the same task."""


class Benchmark(NamedTuple):
    """One feature of a table, with a row for each of its cases."""

    label: str
    measure_case: Callable[[str], Measurements]
    default_cases: tuple[str, ...]
    other_cases: tuple[str, ...] = ()
    """The cases that run only if --only selects them."""


class BenchmarkSuite:
    """Each `measure_*` method runs hanvec and then any baseline on one named case."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.inputs = InputCache(arguments.files, arguments.domain, arguments.scratch_directory)
        self._output_directory = arguments.scratch_directory / "output"
        self._output_path = self._output_directory / "result"
        self._pairs_path = arguments.pairs
        self._analogies_path = arguments.analogies
        self._retrieval_directory = arguments.retrieval
        self._queries_path = arguments.retrieval / "queries.jsonl"

    def clear_output(self) -> None:
        shutil.rmtree(self._output_directory, ignore_errors=True)
        self._output_directory.mkdir()

    def _measure_command(self, *arguments: object) -> Measurement:
        """Return the fastest run of Python with `arguments`; only a short command is repeated."""
        runs: list[Measurement] = []
        while len(runs) < MAX_RUN_COUNT and all(run.seconds < MAX_REPEATED_SECONDS for run in runs):
            self.clear_output()
            runs.append(measure_process(*arguments))
        return min(runs)

    def _measure_hanvec(self, *arguments: object) -> Measurement:
        return self._measure_command("-m", "hanvec", *arguments)

    def _measure_gensim(self, *arguments: object) -> Measurement:
        return self._measure_command(GENSIM_JOBS_SCRIPT, *arguments)

    def compile_kernels(self) -> None:
        """Run the commands that use Numba on small inputs, so that no default row compiles."""
        corpus_path = self.inputs.ensure_corpus("100 KB")
        word2vec_path = self._ensure_word2vec_file("100 KB")
        for command in [
            ["import", word2vec_path],
            ["thesaurus", corpus_path, "--min-count", 5],
            # The training kernel is compiled for each dimension.
            *(
                ["train", corpus_path, "--preset", "paper", "--epochs", 1, "--dim", dim]
                for dim in (200, 300)
            ),
        ]:
            self.clear_output()
            measure_process("-m", "hanvec", *command, "-o", self._output_path)
        thesaurus_path = self.inputs.ensure_sources(THESAURUSES[0]).hanvec
        measure_process(
            "-m", "hanvec", "similarity", thesaurus_path, *hanvec.load(thesaurus_path).words[:2]
        )

    def measure_prepare(self, variant: str, *, option: str) -> Measurements:
        corpus_path = self.inputs.ensure_corpus(variant)
        return (
            self._measure_hanvec("prepare", corpus_path, "-o", self._output_path, option),
            self._measure_gensim("prepare_corpus", corpus_path, self._output_path),
        )

    def measure_terms(self, variant: str) -> Measurements:
        corpus_path = self.inputs.ensure_corpus(variant)
        return (
            self._measure_hanvec("terms", corpus_path, "-o", self._output_path),
            self._measure_gensim("find_phrases", corpus_path, self._output_path),
        )

    def measure_train(self, case: str) -> Measurements:
        variant, min_count, dim = TRAINING_CASES[case]
        corpus_path = self.inputs.ensure_corpus(variant)
        input_format = "segmented" if variant in ("segmented", "pairs") else "raw"
        options = ["--preset", "paper", "--epochs", 1, "--min-count", min_count, "--dim", dim]
        return (
            self._measure_hanvec("train", corpus_path, "-o", self._output_path, *options),
            self._measure_gensim(
                "train_model", corpus_path, self._output_path, min_count, dim, input_format
            ),
        )

    def measure_export(self, case: str) -> Measurements:
        sources = self.inputs.ensure_sources(case)
        return (
            self._measure_hanvec("export", sources.hanvec, "-o", self._output_path),
            self._measure_gensim("export_vectors", sources.gensim, self._output_path),
        )

    def _ensure_word2vec_file(self, case: str) -> Path:
        model_path = self.inputs.ensure_sources(case).hanvec
        word2vec_path = model_path.with_name(f"{case}.vec")
        if not word2vec_path.exists():
            hanvec.export(model_path, word2vec_path)
        return word2vec_path

    def measure_import(self, case: str) -> Measurements:
        word2vec_path = self._ensure_word2vec_file(case)
        return (
            self._measure_hanvec("import", word2vec_path, "-o", self._output_path),
            self._measure_gensim("import_vectors", word2vec_path, self._output_path),
        )

    def measure_similar(self, case: str) -> Measurements:
        sources = self.inputs.ensure_sources(case)
        word = hanvec.load(sources.hanvec).words[100]
        return (
            self._measure_hanvec("similar", sources.hanvec, word),
            self._measure_gensim("print_neighbours", sources.gensim, word),
        )

    def measure_evaluate(self, case: str) -> Measurements:
        sources = self.inputs.ensure_sources(case)
        return (
            self._measure_hanvec("evaluate", sources.hanvec, self._pairs_path),
            self._measure_gensim("evaluate_pairs", sources.gensim, self._pairs_path),
        )

    def measure_api_call(self, case: str, *, call_name: str) -> Measurements:
        sources = self.inputs.ensure_sources(case)
        input_path = self._queries_path if call_name == "expand" else self._analogies_path
        if call_name == "embed":
            input_path = self.inputs.ensure_corpus("short lines")
        return (
            measure_process(API_CALLS_SCRIPT, "hanvec", sources.hanvec, call_name, input_path),
            measure_process(API_CALLS_SCRIPT, "gensim", sources.gensim, call_name, input_path),
        )

    def measure_http(self, case: str, *, route: str, batched: bool = False) -> Measurements:
        sources = self.inputs.ensure_sources(case)
        if route == "expand":
            queries = read_queries(self._queries_path)
        else:
            queries = sample_words(hanvec.load(sources.hanvec).words, 100 if batched else 10_000)
        # wrk counts only completed requests, so slow ones need a longer run.
        seconds = 20 if batched and case != "100 KB" else 5
        measure_requests = partial(
            measure_server, route=route, queries=queries, batched=batched, seconds=seconds
        )
        return (
            measure_requests("-m", "hanvec", "serve", sources.hanvec, "--port", 0),
            measure_requests(GENSIM_JOBS_SCRIPT, "serve_vectors", sources.gensim, route),
        )

    def measure_thesaurus(self, variant: str) -> Measurements:
        corpus_path = self.inputs.ensure_corpus(variant)
        return self._measure_hanvec("thesaurus", corpus_path, "-o", self._output_path), None

    def measure_search_export(self, case: str, *, format_name: str) -> Measurements:
        path = self.inputs.ensure_sources(case).hanvec
        options = ["-o", self._output_path, "--format", format_name]
        return self._measure_hanvec("export", path, *options), None

    def measure_expand(self, case: str) -> Measurements:
        sources = self.inputs.ensure_sources(case)
        query = read_queries(self._queries_path)[0]
        return (
            self._measure_hanvec("expand", sources.hanvec, query),
            self._measure_gensim("print_expansion", sources.gensim, query),
        )

    def measure_retrieval(self, case: str) -> Measurements:
        path = self.inputs.ensure_sources(case).hanvec
        return self._measure_hanvec(
            "evaluate", path, "--retrieval", self._retrieval_directory
        ), None

    def measure_diff(self, case: str) -> Measurements:
        old_path = self.inputs.ensure_sources(THESAURUSES[0]).hanvec
        return self._measure_hanvec("diff", old_path, self.inputs.ensure_sources(case).hanvec), None

    def measure_review(self, case: str) -> Measurements:
        """Import VERDICT_COUNT verdicts into a copy of the thesaurus, once."""
        path = self.inputs.ensure_sources(case).hanvec
        self.clear_output()
        shutil.copytree(path, self._output_path, copy_function=os.link)
        pairs = pairwise(hanvec.load(path).words[: VERDICT_COUNT + 1])
        verdicts_path = self._output_directory / "verdicts.txt"
        verdicts_path.write_text("".join(f"{first} {second} reject\n" for first, second in pairs))
        return measure_process("-m", "hanvec", "review", self._output_path, verdicts_path), None

    def list_tables(self) -> dict[str, list[Benchmark]]:
        """Return the benchmarks of each table, by its heading."""

        def bind_call(call_name: str) -> Callable[[str], Measurements]:
            return partial(self.measure_api_call, call_name=call_name)

        def bind_export(format_name: str) -> Callable[[str], Measurements]:
            return partial(self.measure_search_export, format_name=format_name)

        training_cases = ("100 KB", "pairs, 300 dimensions")
        other_sources = (*PAIRS_CASES, "blend")
        serve_words = partial(self.measure_http, route="similar")
        return {
            "Preparing text": [
                Benchmark(
                    "`prepare --no-discover-terms`",
                    partial(self.measure_prepare, option="--no-discover-terms"),
                    ("100 KB", "corpus", "traditional"),
                    ("short lines", "one line", "ten times"),
                ),
                Benchmark(
                    "`prepare`", partial(self.measure_prepare, option="--discover-terms"), MODELS
                ),
                Benchmark("`terms`", self.measure_terms, ("100 KB", "domain"), ("corpus",)),
            ],
            "Training": [
                Benchmark(
                    "`train`",
                    self.measure_train,
                    training_cases,
                    tuple(case for case in TRAINING_CASES if case not in training_cases),
                )
            ],
            "Vector files": [
                Benchmark("`import`", self.measure_import, MODELS, (*PAIRS_CASES,)),
                Benchmark("`export`", self.measure_export, MODELS, (*PAIRS_CASES,)),
            ],
            "Queries": [
                Benchmark("`similar`", self.measure_similar, MODELS, other_sources),
                Benchmark("200 × `most_similar`", bind_call("single"), MODELS, other_sources),
                Benchmark(
                    "`most_similar_each` of 1,000", bind_call("batch"), MODELS, other_sources
                ),
                Benchmark("`similarities` of 20,000", bind_call("pairs"), MODELS, other_sources),
                Benchmark("`embed` of 20,000", bind_call("embed"), MODELS),
            ],
            "HTTP": [
                Benchmark("One word", serve_words, MODELS, other_sources),
                Benchmark("100 words", partial(serve_words, batched=True), MODELS, other_sources),
            ],
            "Evaluation": [
                Benchmark("`evaluate` on pairs", self.measure_evaluate, MODELS),
                Benchmark("`evaluate` on analogies", bind_call("analogies"), (), ("corpus",)),
                Benchmark("`evaluate --retrieval`", self.measure_retrieval, THESAURUSES),
            ],
            "Synonyms": [
                Benchmark("`thesaurus`", self.measure_thesaurus, ("domain, 2 MB",), ("domain",)),
                Benchmark("`similar`", self.measure_similar, THESAURUSES),
                Benchmark("`similarities` of 20,000", bind_call("pairs"), THESAURUSES),
            ],
            "Review and export": [
                Benchmark(f"`review` of {VERDICT_COUNT:,}", self.measure_review, THESAURUSES),
                Benchmark("`diff`", self.measure_diff, THESAURUSES),
                Benchmark("`export` as `elasticsearch`", bind_export("elasticsearch"), THESAURUSES),
                Benchmark("`export` as `solr-weighted`", bind_export("solr-weighted"), THESAURUSES),
            ],
            "Query expansion": [
                Benchmark("`expand`", self.measure_expand, THESAURUSES),
                Benchmark("500 × `expand_query`", bind_call("expand"), THESAURUSES),
                Benchmark("`/api/expand`", partial(self.measure_http, route="expand"), THESAURUSES),
            ],
        }


def format_row(label: str, case: str, measurements: Measurements) -> str:
    own, baseline = measurements
    cells = [
        f"{run.seconds:.3g} s, {run.peak_megabytes:,.0f} MB" if run else "" for run in measurements
    ]
    speed_up = f"{baseline.seconds / own.seconds:.1f}" if baseline else ""
    return f"| {' | '.join([label, case, *cells, speed_up])} |"


def iter_rows(suite: BenchmarkSuite, pattern: str | None) -> Iterator[tuple[str, str]]:
    """Yield the heading and the row of each case that matches `pattern`, or each default case."""
    for heading, benchmarks in suite.list_tables().items():
        for label, measure_case, default_cases, other_cases in benchmarks:
            for case in default_cases if pattern is None else default_cases + other_cases:
                if re.search(pattern or "", f"{label}: {case}"):
                    yield heading, format_row(label, case, measure_case(case))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", help="raw UTF-8 text, which may be compressed")
    parser.add_argument(
        "--folder",
        dest="scratch_directory",
        type=Path,
        required=True,
        help="the directory that caches corpus variants, models and thesauruses between runs",
    )
    parser.add_argument("--domain", required=True, help="the raw text of the thesauruses")
    parser.add_argument("--retrieval", type=Path, required=True, help="a BEIR set of that domain")
    parser.add_argument("--pairs", required=True, help="a file with two words and a score per line")
    parser.add_argument("--analogies", required=True, help="an analogy file in word2vec's format")
    parser.add_argument(
        "--inputs-only",
        action="store_true",
        help="build the default rows' inputs, compile the kernels, and exit",
    )
    parser.add_argument(
        "--only", help='a regular expression that selects among all rows, by "FEATURE: INPUT"'
    )
    arguments = parser.parse_args()

    suite = BenchmarkSuite(arguments)
    if arguments.inputs_only:
        for case in (*THESAURUSES, *MODELS):
            suite.inputs.ensure_sources(case)
        for variant in DEFAULT_CORPUS_VARIANTS:
            suite.inputs.ensure_corpus(variant)
        suite.compile_kernels()
        return
    for heading, rows in groupby(iter_rows(suite, arguments.only), lambda item: item[0]):
        print(f"### {heading}\n\n| Feature | Input | hanvec | Baseline | Speed-up |\n{'|---' * 5}|")
        for _, row in rows:
            print(row, flush=True)
        print()
    suite.clear_output()


if __name__ == "__main__":
    main()
