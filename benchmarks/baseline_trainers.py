"""Run gensim and the JWE authors' program on the tokens that hanvec trains on."""

import multiprocessing
import os
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measurement import BLAS_OVERRIDE_VARIABLES

from hanvec import Corpus
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.training.models.settings import Settings
from hanvec.training.models.vocabulary import WordVocabulary


class BaselineResult(NamedTuple):
    """The training time and the word vectors of a baseline trainer."""

    training_seconds: float
    """Excludes building the vocabulary and saving the model."""
    words: list[str]
    vectors: np.ndarray


def write_tokens(corpus: Corpus, settings: Settings, tokens_path: Path) -> int:
    """Write the tokens of `corpus` that `settings` keeps to `tokens_path`; return their count.

    The lines are shuffled, because hanvec shuffles its input and the baseline trainers do not.
    """
    vocabulary = WordVocabulary.from_corpus(corpus, settings)
    # A dropped token has the word id -1, which selects the empty string.
    word_by_token_id = np.array([*vocabulary.spellings, ""], object)[vocabulary.word_id_by_token]
    lines = np.split(corpus.ids, np.flatnonzero(corpus.ids == LINE_END_ID) + 1)
    with tokens_path.open("w", encoding="utf-8") as file:
        for line_index in np.random.default_rng(0).permutation(len(lines)):
            token_ids = lines[line_index][:-1]
            if text := " ".join(filter(None, word_by_token_id[token_ids])):
                file.write(text + "\n")
    return int(vocabulary.counts.sum())


def _train_gensim(
    tokens_path: Path, settings: Settings, thread_count: int, uses_subwords: bool
) -> BaselineResult:
    from gensim.models import FastText, Word2Vec

    # FastText's default of 3 to 6 characters would leave most Chinese words without n-grams.
    create_model = partial(FastText, min_n=1, max_n=3) if uses_subwords else Word2Vec
    model = create_model(
        vector_size=settings.dim,
        window=settings.window,
        negative=settings.negative,
        sample=settings.sample,
        min_count=settings.min_count,
        alpha=settings.lr,
        sg=settings.model == "skipgram",
        seed=settings.seed,
        workers=thread_count,
    )
    model.build_vocab(corpus_file=str(tokens_path))
    start_time = time.perf_counter()
    model.train(
        corpus_file=str(tokens_path), total_words=model.corpus_total_words, epochs=settings.epochs
    )
    return BaselineResult(time.perf_counter() - start_time, model.wv.index_to_key, model.wv.vectors)


def run_gensim(
    tokens_path: Path, settings: Settings, thread_count: int, *, uses_subwords: bool = False
) -> BaselineResult:
    """Train gensim's CBOW or skip-gram on the file `tokens_path`, as FastText if `uses_subwords`.

    Training runs in a new process, which loads OpenBLAS without `BLAS_OVERRIDE_VARIABLES`.
    """
    for name in BLAS_OVERRIDE_VARIABLES:
        os.environ.pop(name, None)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        return executor.submit(
            _train_gensim, tokens_path, settings, thread_count, uses_subwords
        ).result()


def run_original_jwe(
    program_path: Path,
    parts_table_path: Path,
    tokens_path: Path,
    settings: Settings,
    thread_count: int,
) -> BaselineResult:
    """Train with the JWE authors' program, which requires the locale en_US.UTF-8.

    `parts_table_path` is the program's char2comp.txt. Its other files are written beside
    `tokens_path`. Raises SystemExit if the program fails.
    """
    components_path = tokens_path.with_name("components.txt")
    vectors_path = tokens_path.with_name("original-jwe.vec")
    table_lines = parts_table_path.read_text("utf-8").splitlines()
    components = {component for line in table_lines for component in line.split()[1:]}
    components_path.write_text(" ".join(sorted(components)), "utf-8")
    options = {
        "train": tokens_path,
        "output-word": vectors_path,
        "comp": components_path,
        "char2comp": parts_table_path,
        "size": settings.dim,
        "window": settings.window,
        "negative": settings.negative,
        "sample": settings.sample,
        "min-count": settings.min_count,
        "alpha": settings.lr,
        "iter": settings.epochs,
        "threads": thread_count,
        "pos-type": settings.label[-1],  # the 3 of "JWE+c+p3"
        "join-type": 1,
        "average-sum": 1,
        "binary": 0,
    }
    command = [program_path]
    for name, value in options.items():
        command += [f"-{name}", str(value)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as process:
        # The program prints progress lines frequently, and only during training, so the first
        # and the last of them delimit the training time.
        timestamps = [time.perf_counter() for line in process.stdout if "Words/thread" in line]
    if process.returncode:
        raise SystemExit(f"{program_path} exited with status {process.returncode}")
    rows = [line.split() for line in vectors_path.read_text("utf-8").splitlines()[2:]]
    vectors = np.array([row[1:] for row in rows], np.float32)
    return BaselineResult(timestamps[-1] - timestamps[0], [row[0] for row in rows], vectors)
