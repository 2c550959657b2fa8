"""Measure a thesaurus's default export: a sample to label, its precision, and alias recall.

    python benchmarks/synonym_export.py sample thesaurus --seed 1 > sample.tsv
    python benchmarks/synonym_export.py precision sample.tsv
    python benchmarks/synonym_export.py recall thesaurus aliases.tsv corpus.txt

A sample has no scores. Label it in a third column: 1 if the pair is interchangeable, 2 if it links
different places, people, numbers, dates, drugs or diseases, and otherwise 0.
"""

import argparse
import random
from pathlib import Path

import hanvec
from hanvec.evaluation.statistics import compute_accuracy, format_percent
from hanvec.evaluation.synonym_lists import read_synonym_list
from hanvec.evaluation.synonyms import is_held_out
from hanvec.synonyms.exported_pairs import list_exported_rules
from hanvec.synonyms.relations import INTERCHANGEABLE_RELATIONS
from hanvec.synonyms.selection import DEFAULT_THRESHOLD
from hanvec.text.normalisation import Normalisation, canonicalise_words, normalise_text
from hanvec.text.reader import read_text

SAMPLE_SIZE = 200
MIN_OCCURRENCE_COUNT = 20


def make_pair(*words: str) -> tuple[str, ...]:
    """Return the canonical forms of `words`, in ascending order."""
    return tuple(sorted(canonicalise_words(words, Normalisation())))


def list_exported_pairs(thesaurus: hanvec.Thesaurus) -> set[tuple[str, ...]]:
    rules = list_exported_rules(thesaurus, DEFAULT_THRESHOLD)
    return {make_pair(word, synonym) for word, synonyms in rules for synonym, _ in synonyms}


def print_fraction(label: str, flags: list[bool]) -> None:
    score = format_percent(compute_accuracy(sum(flags), len(flags)))
    print(f"{label}: {sum(flags)} of {len(flags)}, {score}")


def print_sample(arguments: argparse.Namespace) -> None:
    pairs = sorted(list_exported_pairs(hanvec.load(arguments.thesaurus)))
    print(f"# {len(pairs)} distinct pairs")
    for pair in random.Random(arguments.seed).sample(pairs, min(SAMPLE_SIZE, len(pairs))):
        print(*pair, sep="\t")


def print_precision(arguments: argparse.Namespace) -> None:
    lines = Path(arguments.sample).read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    print_fraction("interchangeable", [row[2] == "1" for row in rows])
    held_out_rows = [row for row in rows if any(map(is_held_out, row[:2]))]
    print_fraction(
        "interchangeable, with a held-out word", [row[2] == "1" for row in held_out_rows]
    )
    print_fraction("different entities", [row[2] == "2" for row in rows])


def print_recall(arguments: argparse.Namespace) -> None:
    """Score the listed pairs whose strings are frequent in the text, entries or not."""
    thesaurus = hanvec.load(arguments.thesaurus)
    text = normalise_text("".join(part for path in arguments.files for part in read_text(path)))
    text = text.lower()
    listed_pairs = {
        make_pair(first, second)
        for first, second, relation in read_synonym_list(arguments.aliases)
        if relation in INTERCHANGEABLE_RELATIONS
    }
    pairs = [
        pair
        for pair in sorted(listed_pairs)
        if pair[0] != pair[1]
        and min(map(len, pair)) > 1
        and (not arguments.held_out or any(map(is_held_out, pair)))
        and all(
            text.count(word.replace("_", " ")) >= MIN_OCCURRENCE_COUNT
            for word in sorted(pair, key=len, reverse=True)
        )
    ]
    exported_pairs = list_exported_pairs(thesaurus)
    top_pairs = {
        make_pair(word, neighbour.word)
        for word in {word for pair in pairs for word in pair if word in thesaurus}
        for neighbour in thesaurus.most_similar(word, 3)
    }
    print_fraction("both are entries", [all(word in thesaurus for word in pair) for pair in pairs])
    print_fraction("exported", [pair in exported_pairs for pair in pairs])
    print_fraction("in the top three", [pair in top_pairs for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    sample = commands.add_parser("sample", help="print random exported pairs")
    sample.add_argument("thesaurus")
    sample.add_argument("--seed", type=int, required=True)
    sample.set_defaults(run=print_sample)
    precision = commands.add_parser("precision", help="summarise a labelled sample")
    precision.add_argument("sample")
    precision.set_defaults(run=print_precision)
    recall = commands.add_parser("recall", help="score a list of known aliases")
    recall.add_argument("thesaurus")
    recall.add_argument("aliases")
    recall.add_argument("files", nargs="+", help="the raw text of the thesaurus")
    recall.add_argument("--held-out", action="store_true", help="only pairs with a held-out word")
    recall.set_defaults(run=print_recall)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
