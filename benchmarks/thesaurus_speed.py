"""Time the thesaurus commands, and the exact top-50 search against sparse_dot_topn's product."""

import argparse
import tempfile
import time
from pathlib import Path

from measurement import print_measurement
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

import hanvec
from hanvec.parallel.executor import LocalExecutor
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.contexts.top_k import find_top_k

TOP_K = 50
HANVEC_COMMAND = ("-m", "hanvec")


def time_commands(files: list[str], vectors: str | None, thread_count: int, output: Path) -> None:
    """Print the cost of building a thesaurus of `files` in `output`, and of querying it."""
    print("| Step | Seconds | Peak MB |\n|---|---|---|")
    build_command = (*HANVEC_COMMAND, "thesaurus", *files, "-o", output, "--threads", thread_count)
    print_measurement("char-radical, from raw text", *build_command, "--method", "char-radical")
    if vectors:
        for method in ("synonym", "blend"):
            options = "--method", method, "--vectors", vectors
            print_measurement(f"{method}, from raw text and a model", *build_command, *options)
    words = hanvec.load(output).words[:2]
    print_measurement(
        "similar --explain", *HANVEC_COMMAND, "similar", output, words[0], "--explain"
    )
    print_measurement("similarity", *HANVEC_COMMAND, "similarity", output, *words)


def time_searches(matrix: csr_array, thread_count: int) -> None:
    """Print the time of each library's top-k search among the rows of `matrix`."""
    left_matrix = csr_matrix(matrix)
    right_matrix = csr_matrix(matrix.T)
    print(f"\n{matrix.shape[0]:,} words, {matrix.nnz:,} cells\n")
    print(f"| Top {TOP_K} | Seconds |\n|---|---|")
    find_top_k(matrix[:2], "lin", TOP_K, LocalExecutor(1))  # loads the compiled kernel
    searches = {
        "hanvec, Lin": lambda: find_top_k(matrix, "lin", TOP_K, LocalExecutor(thread_count)),
        "sparse_dot_topn": lambda: sp_matmul_topn(
            left_matrix, right_matrix, TOP_K, n_threads=thread_count
        ),
    }
    for name, run_search in searches.items():
        start_time = time.perf_counter()
        run_search()
        print(f"| {name} | {time.perf_counter() - start_time:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="raw text")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--vectors", help="a model of the same text, to time synonym and blend too")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary_directory:
        output = Path(temporary_directory, "thesaurus")
        time_commands(arguments.files, arguments.vectors, arguments.threads, output)
        matrix = ContextMatrix.from_arrays(hanvec.load(output).artifact.arrays).to_csr().copy()
    time_searches(matrix, arguments.threads)


if __name__ == "__main__":
    main()
