"""The labels that fit_synonyms.py fits on: public lexicons, and model-labelled pairs."""

import sys
from collections import defaultdict
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from hanvec.evaluation.datasets import find_gold_file, read_gold_sets
from hanvec.evaluation.synonym_lists import read_synonym_list
from hanvec.synonyms.relations import invert_relation
from hanvec.text.normalisation import Normalisation, canonicalise_words

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from antonyms import read_antonyms

LABELS_PATH = Path(__file__).with_name("synonym_labels.tsv")
CLASS_BY_RELATION = {
    **dict.fromkeys(["synonym", "abbreviation", "alias", "variant"], "synonym"),
    **dict.fromkeys(["broader", "narrower"], "hierarchy"),
    "antonym": "antonym",
    "sibling": "sibling",
}

Labels = dict[int, list[str]]
"""For the digest of a pair, one item for each independent labelling.

An item is "synonym", one of OTHER_RELATIONS, or "other" for any of those. A relation says what the
word that sorts last is to the other word.
"""


class Lexicon(NamedTuple):
    """What the lexicons say about pairs of canonical words."""

    pairs_by_class: dict[str, set[tuple[str, str]]]
    codes: dict[str, list[str]]
    """The level-4 CiLin classes of each word."""


def compute_digest(first: str, second: str) -> int:
    """Return the key in LABELS_PATH of two canonical words, in either order."""
    text = "\t".join(sorted([first, second]))
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())


def read_labels(path: Path) -> Labels:
    """Read the file `path`, whose lines have a digest and then its labels."""
    rows = (line.split("\t") for line in path.read_text().splitlines() if line[0] != "#")
    return {int(digest, 16): labels for digest, *labels in rows}


def get_pair_labels(first: str, second: str, labels: Labels, lexicon: Lexicon) -> list[str]:
    """Return what `second` is to `first` in each labelling, or else in the list of antonyms."""
    if pair_labels := labels.get(compute_digest(first, second)):
        return pair_labels if first < second else list(map(invert_relation, pair_labels))
    return ["antonym"] if (first, second) in lexicon.pairs_by_class["antonym"] else []


def read_lexicon(lexicon_paths: list[str], antonyms_path: str) -> Lexicon:
    """Read CiLin, the lists of related pairs at `lexicon_paths`, and the antonyms."""
    pairs_by_class = defaultdict(set)
    for path in [find_gold_file("cilin"), *lexicon_paths]:
        first_words, second_words, relations = zip(*read_synonym_list(path), strict=True)
        columns = (
            canonicalise_words(words, Normalisation()) for words in (first_words, second_words)
        )
        for first, second, relation in zip(*columns, relations, strict=True):
            pairs_by_class[CLASS_BY_RELATION.get(relation)].add((first, second))
    for word, antonyms in read_antonyms(antonyms_path).items():
        pairs_by_class["antonym"].update((word, antonym) for antonym in antonyms)
    ((_, cilin),) = read_gold_sets("cilin")
    return Lexicon(pairs_by_class, cilin.codes)


def classify_pair(first: str, second: str, lexicon: Lexicon) -> str | None:
    """Return one of CLASSES, "other", or None if the lexicons do not know both words."""
    for name in ("antonym", "hierarchy", "synonym", "sibling"):
        pairs = lexicon.pairs_by_class[name]
        if (first, second) in pairs or (second, first) in pairs:
            return name
    if first not in lexicon.codes or second not in lexicon.codes:
        return None
    first_codes, second_codes = lexicon.codes[first], lexicon.codes[second]
    shares_class = not {code[:4] for code in first_codes}.isdisjoint(
        code[:4] for code in second_codes
    )
    if not shares_class:
        return "other"
    # A noun that ends with another noun of its class names a kind of it: 汽车, 公共汽车.
    is_noun = first_codes[0][0] in "ABCD" and second_codes[0][0] in "ABCD"
    if first.endswith(second) or second.endswith(first):
        return "hierarchy" if is_noun else "other"
    return "sibling" if is_noun else "other"
