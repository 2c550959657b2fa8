"""Compare a corpus prepared with and without term discovery."""

import argparse
import random
import re
import tempfile
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import rjieba
from gold_scores import SCORE_COLUMNS, compute_gold_scores
from markdown_table import print_header, print_row
from measurement import print_measurement
from unseen import remove_words

import hanvec
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.text.normalisation import HAN_RANGES, normalise_text

LABEL_BY_SETTING = {False: "Without discovery", True: "With discovery"}
MIN_ENTITY_COUNT = 10
MIN_VOCABULARY_COUNT = 5
SAMPLE_SIZE = 200

is_han_term = re.compile(f"[{HAN_RANGES}]{{2,10}}").fullmatch


def get_vocabulary(corpus: hanvec.Corpus) -> set[str]:
    """Return the tokens of `corpus` that are frequent enough to get a vector by default."""
    return set(corpus.tokens[: (corpus.counts >= MIN_VOCABULARY_COUNT).sum()])


def print_entity_coverage(text_path: Path, entities_path: Path) -> None:
    """Print the percentage of frequent entities that reach the vocabulary."""
    text = text_path.read_text("utf-8")
    names = {line.split("\t")[0] for line in entities_path.read_text("utf-8").splitlines()}
    entities = {name for name in filter(is_han_term, names) if text.count(name) >= MIN_ENTITY_COUNT}
    print_header(["Entities", "In the vocabulary, %", "Terms"])
    for discover, label in LABEL_BY_SETTING.items():
        corpus = hanvec.prepare(text_path, discover_terms=discover)
        coverage = 100 * len(entities & get_vocabulary(corpus)) / len(entities)
        print_row(label, [[len(entities), coverage, len(corpus.term_scores)]])


def list_spans(tokens: Iterable[str]) -> list[tuple[int, int]]:
    """Return the character range of each of `tokens` in their concatenation."""
    return list(pairwise(accumulate(map(len, tokens), initial=0)))


def print_segmentation_scores(text_path: Path, gold_path: Path) -> None:
    """Print scores on a gold segmentation, which is read without its spaces before the raw text."""
    gold_lines = [normalise_text(line).split() for line in gold_path.read_text("utf-8").split("\n")]
    gold_lines = list(filter(None, gold_lines))
    gold_words = [word for line in gold_lines for word in line]
    word_by_span = dict(zip(list_spans(gold_words), gold_words, strict=True))
    unknown_spans = {
        span
        for span, word in word_by_span.items()
        if is_han_term(word) and not rjieba.has_word(word)
    }
    lines = [*map("".join, gold_lines), *text_path.read_text("utf-8").split("\n")]
    print_header(["Unknown words", "Their recall", "Recall", "Precision"])
    for discover, label in LABEL_BY_SETTING.items():
        corpus = hanvec.prepare(lines, input="raw", discover_terms=discover)
        stop = (corpus.ids == LINE_END_ID).nonzero()[0][len(gold_lines) - 1]
        tokens = [corpus.tokens[index] for index in corpus.ids[:stop] if index != LINE_END_ID]
        spans = list_spans(tokens)
        if spans[-1][1] != max(word_by_span)[1]:
            raise SystemExit(f"the tokens of {gold_path} do not align with its gold words")
        correct_spans = word_by_span.keys() & spans
        scores = [
            len(correct_spans & unknown_spans) / len(unknown_spans),
            len(correct_spans) / len(gold_words),
            len(correct_spans) / len(tokens),
        ]
        print_row(label, [[len(unknown_spans), *(100 * score for score in scores)]])


def print_gold_scores(text_path: Path, seed_count: int, epoch_count: int | None) -> None:
    """Print the gold-set scores on the items that both vocabularies cover.

    An analogy's answer is searched among all words of a model, and then among the shared words.
    """
    corpora = {
        label: hanvec.prepare(text_path, discover_terms=discover)
        for discover, label in LABEL_BY_SETTING.items()
    }
    shared_words = set.intersection(*map(get_vocabulary, corpora.values()))
    print_header(SCORE_COLUMNS)
    for label, corpus in corpora.items():
        full_scores, shared_scores = [], []
        for seed in range(1, seed_count + 1):
            model = hanvec.train(corpus, seed=seed, epochs=epoch_count)
            full_scores.append(compute_gold_scores(model, shared_words))
            unshared_ids = np.flatnonzero([word not in shared_words for word in model.words])
            shared_model = remove_words(model, unshared_ids)
            shared_scores.append(compute_gold_scores(shared_model, shared_words))
        print_row(label, full_scores)
        print_row(f"{label}, shared words only", shared_scores)


def print_sample(text_path: Path) -> None:
    """Print a seeded, uniform sample of the discovered terms for labelling, without scores."""
    for term in random.Random(0).sample(hanvec.discover_terms(text_path), SAMPLE_SIZE):
        print(term.term, term.example, sep="\t")


def print_cost(text_path: Path, run_count: int) -> None:
    """Print the time and peak memory of `hanvec prepare`, alternating the two settings."""
    print_header(["Seconds", "Peak MB"])
    for _ in range(run_count):
        for discover, label in LABEL_BY_SETTING.items():
            with tempfile.TemporaryDirectory() as directory:
                option = "--discover-terms" if discover else "--no-discover-terms"
                print_measurement(
                    label, "-m", "hanvec", "prepare", text_path, "-o", directory, option
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="raw UTF-8 text")
    parser.add_argument("--entities", type=Path, help="a TSV file with entities in column 1")
    parser.add_argument("--segmentation", type=Path, help="gold words, separated by spaces")
    parser.add_argument("--sample", action="store_true", help="print terms to label")
    parser.add_argument("--timed-runs", type=int, default=0)
    parser.add_argument("--gold-seeds", type=int, default=0, help="models to train per setting")
    parser.add_argument("--epochs", type=int)
    args = parser.parse_args()
    if args.entities:
        print_entity_coverage(args.text, args.entities)
    if args.segmentation:
        print_segmentation_scores(args.text, args.segmentation)
    if args.gold_seeds:
        print_gold_scores(args.text, args.gold_seeds, args.epochs)
    if args.sample:
        print_sample(args.text)
    if args.timed_runs:
        print_cost(args.text, args.timed_runs)


if __name__ == "__main__":
    main()
