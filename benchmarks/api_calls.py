"""Time one Python API call on a loaded model, after a warm-up. features.py runs this script.

python api_calls.py hanvec|gensim MODEL single|batch|pairs|analogies|embed|expand [FILE]
"""

import json
import random
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from gensim_jobs import expand_query, load_keyed_vectors

# Enough searches for hanvec to build its index, which it does after 100.
WARM_UP_QUERY_COUNT = 120
SINGLE_QUERY_COUNT = 200
BATCH_QUERY_COUNT = 1000
PAIR_COUNT = 20_000
SENTENCE_COUNT = 20_000
EXPANDED_QUERY_COUNT = 500
MAX_REPETITION_COUNT = 3
TIME_BUDGET_SECONDS = 5


def sample_words(words: list[str], count: int) -> list[str]:
    """Return `count` of `words`, sampled with replacement and with `count` as the seed."""
    return random.Random(count).choices(words, k=count)


def read_queries(path: str | Path) -> list[str]:
    """Return the texts of a BEIR query file."""
    with open(path) as lines:
        return [json.loads(line)["text"] for line in lines]


def _read_sentences(path: str) -> list[str]:
    with open(path) as lines:
        return list(islice(filter(str.strip, lines), SENTENCE_COUNT))


def _build_call(
    call_name: str, model: Any, words: list[str], input_path: str, is_hanvec: bool
) -> Callable[[], Any]:
    """Return the function to time. Its inputs are prepared here, outside the timed region."""
    if call_name == "single":
        queries = sample_words(words, SINGLE_QUERY_COUNT)
        return lambda: [model.most_similar(query) for query in queries]
    if call_name == "batch":
        queries = sample_words(words, BATCH_QUERY_COUNT)
        if is_hanvec:
            return lambda: model.most_similar_each(queries)
        return lambda: [model.most_similar(query) for query in queries]
    if call_name == "pairs":
        first_words = sample_words(words, PAIR_COUNT)
        second_words = sample_words(words, PAIR_COUNT + 1)  # another count, for another seed
        pairs = list(zip(first_words, second_words, strict=False))
        if is_hanvec:
            return lambda: model.similarities(pairs)
        return lambda: [model.similarity(*pair) for pair in pairs]
    if call_name == "analogies":
        if is_hanvec:
            from hanvec import evaluate

            return lambda: evaluate(model, [input_path])
        return lambda: model.evaluate_word_analogies(input_path, len(words), case_insensitive=False)
    if call_name == "expand":
        import hanvec

        expand = hanvec.expand_query if is_hanvec else expand_query
        warm_up_query, *queries = read_queries(input_path)[: EXPANDED_QUERY_COUNT + 1]
        expand(model, warm_up_query)
        return lambda: [expand(model, query) for query in queries]
    import rjieba

    sentences = _read_sentences(input_path)
    if is_hanvec:
        return lambda: model.embed(sentences, unknown="zero")
    return lambda: [model.get_mean_vector(rjieba.cut(sentence)) for sentence in sentences]


def main(library: str, model_path: str, call_name: str, input_path: str = "") -> None:
    is_hanvec = library == "hanvec"
    if is_hanvec:
        import hanvec

        model = hanvec.load(model_path)
        words = model.words
    else:
        model = load_keyed_vectors(model_path)
        words = model.index_to_key
    for word in sample_words(words, WARM_UP_QUERY_COUNT if call_name == "single" else 1):
        model.most_similar(word)

    run_call = _build_call(call_name, model, words, input_path, is_hanvec)
    # hanvec caches the expansion of each word, so only the first run counts.
    repetition_count = 1 if call_name == "expand" else MAX_REPETITION_COUNT
    durations = []
    while len(durations) < repetition_count and sum(durations) < TIME_BUDGET_SECONDS:
        start_time = time.perf_counter()
        run_call()
        durations.append(time.perf_counter() - start_time)
    print(f"seconds: {min(durations)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
