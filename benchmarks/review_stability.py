"""Measure how many exported pairs stay when text is added, with and without the update path.

    hanvec thesaurus text.txt -o old
    hanvec thesaurus text.txt more.txt -o independent
    hanvec thesaurus text.txt more.txt -o updated --previous old
    python benchmarks/review_stability.py old independent updated --sample pairs.tsv

The sample has pairs that only the update exports and pairs that both export, in random order, for
labelling. Its last column says which.
"""

import argparse
import random
from pathlib import Path

import hanvec
from hanvec.synonyms.exported_pairs import collect_pairs, list_exported_rules
from hanvec.synonyms.selection import DEFAULT_THRESHOLD


def list_pairs(thesaurus: hanvec.Thesaurus) -> set[tuple[str, str]]:
    return set(collect_pairs(list_exported_rules(thesaurus, DEFAULT_THRESHOLD), thesaurus.review))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("independent")
    parser.add_argument("updated")
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--sample-size", type=int, default=100)
    arguments = parser.parse_args()
    paths = arguments.old, arguments.independent, arguments.updated
    old, independent, updated = (hanvec.load(path).without_review() for path in paths)
    for label, new in [("independent build", independent), ("update", updated)]:
        result = hanvec.diff(old, new)
        print(
            f"{label}: {result.kept_pairs:,} of {result.old_pairs:,} pairs stay "
            f"({result.kept_fraction:.1%}); {result.new_pairs:,} are exported"
        )
    if arguments.sample:
        rng = random.Random(0)
        exported, independent_pairs = list_pairs(updated), list_pairs(independent)
        rows = [
            f"{first}\t{second}\t{group}\n"
            for group, pairs in [
                ("retained", exported - independent_pairs),
                ("selected", exported & independent_pairs),
            ]
            for first, second in rng.sample(sorted(pairs), min(arguments.sample_size, len(pairs)))
        ]
        rng.shuffle(rows)
        arguments.sample.write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
