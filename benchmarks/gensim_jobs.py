"""The baseline for each hanvec command: gensim, with rjieba, the fastest segmenter.

    python gensim_jobs.py FUNCTION ARGUMENT...

features.py times each job as a whole process, so each function imports only what it needs.
"""

import sys
from collections.abc import Iterator
from typing import IO, Any

_CHUNK_LENGTH = 1 << 18
_MAX_LINE_REMAINDER_LENGTH = 1 << 12


def _segment_text(text: str) -> str:
    import rjieba

    return "\n".join(" ".join(rjieba.cut(line)) for line in text.split("\n"))


def _iter_chunks(file: IO[str]) -> Iterator[str]:
    """Yield the text of `file` in chunks that end at a line break, if one is near."""
    while chunk := file.read(_CHUNK_LENGTH):
        yield chunk + file.readline(_MAX_LINE_REMAINDER_LENGTH)


def _build_vocabulary(segmented_path: str, min_count: str, dim: str) -> Any:
    """Return an untrained Word2Vec with the JWE paper's settings and the file's vocabulary."""
    from os import cpu_count

    from gensim.models import Word2Vec

    model = Word2Vec(
        vector_size=int(dim),
        min_count=int(min_count),
        window=5,
        negative=10,
        sample=1e-4,
        workers=cpu_count(),
    )
    model.build_vocab(corpus_file=segmented_path)
    return model


def _segment_file(raw_path: str, segmented_path: str) -> None:
    """Segment `raw_path` into `segmented_path` on all cores."""
    from multiprocessing import get_context

    with (
        open(raw_path) as raw_file,
        open(segmented_path, "w") as segmented_file,
        get_context("fork").Pool() as pool,
    ):
        segmented_file.writelines(pool.imap(_segment_text, _iter_chunks(raw_file)))


def prepare_corpus(raw_path: str, segmented_path: str, min_count: str = "5", dim: str = "1") -> Any:
    """Segment `raw_path` into `segmented_path`, and return an untrained Word2Vec."""
    _segment_file(raw_path, segmented_path)
    return _build_vocabulary(segmented_path, min_count, dim)


def find_phrases(raw_path: str, segmented_path: str) -> None:
    """Segment `raw_path` into `segmented_path`, and print its two-word collocations."""
    _segment_file(raw_path, segmented_path)
    from gensim.models.phrases import Phrases
    from gensim.models.word2vec import LineSentence

    print(Phrases(LineSentence(segmented_path)).export_phrases())


def train_model(
    corpus_path: str, output_path: str, min_count: str, dim: str, input_format: str
) -> None:
    """Train one epoch of CBOW and save the model. `input_format` is "raw" or "segmented"."""
    if input_format == "raw":
        segmented_path = f"{output_path}.txt"
        model = prepare_corpus(corpus_path, segmented_path, min_count, dim)
    else:
        segmented_path = corpus_path
        model = _build_vocabulary(segmented_path, min_count, dim)
    model.train(corpus_file=segmented_path, total_words=model.corpus_total_words, epochs=1)
    model.save(output_path)


def load_keyed_vectors(vectors_path: str) -> Any:
    """Return the KeyedVectors saved at `vectors_path`, memory-mapped."""
    from gensim.models import KeyedVectors

    return KeyedVectors.load(vectors_path, mmap="r")


def print_neighbours(vectors_path: str, word: str) -> None:
    """Print the ten nearest neighbours of `word`, as `hanvec similar` does."""
    print(load_keyed_vectors(vectors_path).most_similar(word))


def expand_query(vectors: Any, query: str) -> list[list[tuple[str, float]]]:
    """Return the ten nearest neighbours of each word of `query` that `vectors` has."""
    import rjieba

    return [vectors.most_similar(word) for word in rjieba.cut(query) if word in vectors]


def print_expansion(vectors_path: str, query: str) -> None:
    """Print the result of `expand_query`."""
    print(expand_query(load_keyed_vectors(vectors_path), query))


def evaluate_pairs(vectors_path: str, pairs_path: str) -> None:
    """Print the correlations with the scored word pairs in `pairs_path`."""
    vectors = load_keyed_vectors(vectors_path)
    print(vectors.evaluate_word_pairs(pairs_path, delimiter=None, case_insensitive=False))


def export_vectors(vectors_path: str, output_path: str) -> None:
    """Convert saved KeyedVectors to word2vec's text format."""
    load_keyed_vectors(vectors_path).save_word2vec_format(output_path)


def import_vectors(word2vec_path: str, output_path: str) -> None:
    """Convert a file in word2vec's text format to saved KeyedVectors."""
    from gensim.models import KeyedVectors

    KeyedVectors.load_word2vec_format(word2vec_path).save(output_path)


def serve_vectors(vectors_path: str, route: str) -> None:
    """Serve /api/`route` on a free loopback port, and print the server's URL to stderr."""
    import socket

    import uvicorn
    from fastapi import FastAPI

    app = FastAPI()
    vectors = load_keyed_vectors(vectors_path)
    vectors.fill_norms()
    if route == "expand":
        expand_query(vectors, "中文")  # loads the segmenter

    @app.get("/api/expand")
    def handle_expansion(q: str) -> list[list[tuple[str, float]]]:
        return expand_query(vectors, q)

    @app.get("/api/similar")
    def handle_query(q: str) -> list[tuple[str, float]]:
        return vectors.most_similar(q)

    @app.post("/api/similar")
    def handle_batch(requests: list[dict[str, str]]) -> list[list[tuple[str, float]]]:
        return [vectors.most_similar(request["q"]) for request in requests]

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    function_name, *function_arguments = sys.argv[1:]
    globals()[function_name](*function_arguments)
