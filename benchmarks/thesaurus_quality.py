"""Score stored thesauri and models on CiLin, and count antonyms and own characters in the top 5."""

import argparse
from itertools import pairwise

import numpy as np
from antonyms import read_antonyms
from markdown_table import print_header, print_row

import hanvec
from hanvec.evaluation.datasets import read_gold_sets
from hanvec.evaluation.gold_files import SynonymClasses
from hanvec.evaluation.synonyms import METRICS, NeighbourLists, is_held_out, score_neighbour_lists
from hanvec.text.characters import WordRadicals

SCORE_BIN_EDGES = (0, 0.1, 0.3, 0.5, 0.7, 1)


def rerank_additively(lists: NeighbourLists) -> NeighbourLists:
    """Re-rank Lin's `lists` by Jin et al.'s rejected score: Lin + 10 * characters + radicals."""
    radicals_by_word = {word: WordRadicals.from_word(word) for word in lists.words}

    def compute_bonus(word: str, neighbour: str) -> int:
        characters, radicals = radicals_by_word[word].find_shared_parts(radicals_by_word[neighbour])
        return 10 * len(characters) + len(radicals)

    def rerank_list(word: str, neighbours: list[str]) -> list[str]:
        # Lin's similarity is below 1, so it only breaks ties, and the stable sort preserves those.
        return sorted(neighbours, key=lambda neighbour: -compute_bonus(word, neighbour))

    return lists._replace(neighbours=list(map(rerank_list, lists.words, lists.neighbours)))


def print_quality_row(
    name: str, lists: NeighbourLists, gold: SynonymClasses, antonyms: dict[str, set[str]]
) -> None:
    """Print the antonym and own-character rates of `lists`, and their metrics on `gold`."""
    result = score_neighbour_lists(lists, name, gold)
    vocabulary = set(lists.words)
    held_out_lists = [
        (word, neighbours[:5])
        for word, neighbours in zip(lists.words, lists.neighbours, strict=True)
        if is_held_out(word)
    ]
    has_antonym = [
        not antonyms[word].isdisjoint(neighbours)
        for word, neighbours in held_out_lists
        if not vocabulary.isdisjoint(antonyms.get(word, ()))
    ]
    has_own_character = [
        any(len(neighbour) == 1 and neighbour in word for neighbour in neighbours)
        for word, neighbours in held_out_lists
        if len(word) > 1
    ]
    class_groups = [group for group in result.by_class if group.name != "other"]
    values = [
        np.mean(has_antonym),
        np.mean(has_own_character),
        *(result.overall.scores[metric].value for metric in METRICS),
        *(result.held_out.scores[metric].value for metric in METRICS),
        *(result.listed_only.scores[metric].value for metric in ("P@1", "INVR")),
        *(group.scores["INVR"].value for group in class_groups),
    ]
    class_names = ", ".join(group.name for group in class_groups)
    print_row(f"{name} ({result.overall.targets} targets; {class_names})", [100 * np.array(values)])


def print_calibration(thesaurus: hanvec.Thesaurus, gold: SynonymClasses) -> None:
    """Print, for each score bin, how many neighbours of held-out words share a class of `gold`."""
    pairs = [
        (word, neighbour, score)
        for word in thesaurus.words
        if word in gold.codes and is_held_out(word)
        for neighbour, score in thesaurus.most_similar(word, 50)
    ]
    scores = np.array([score for _, _, score in pairs])
    is_in_gold = np.array([neighbour in gold.codes for _, neighbour, _ in pairs])
    shares_class = np.array(
        [
            not set(gold.codes[word]).isdisjoint(gold.codes.get(neighbour, ()))
            for word, neighbour, _ in pairs
        ]
    )
    print_header(["Pairs", "Mean score x100", "In one class, %", "Of those listed, %"])
    for lower_edge, upper_edge in pairwise(SCORE_BIN_EDGES):
        is_in_bin = (scores > lower_edge) & (scores <= upper_edge)
        if is_in_bin.any():
            values = [
                is_in_bin.sum(),
                100 * scores[is_in_bin].mean(),
                100 * shares_class[is_in_bin].mean(),
                100 * shares_class[is_in_bin].sum() / is_in_gold[is_in_bin].sum(),
            ]
            print_row(f"{lower_edge} to {upper_edge}", [values])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="the first source sets the minimum count")
    parser.add_argument("--antonyms", required=True, help="a file of antonym pairs")
    arguments = parser.parse_args()
    ((_, gold),) = read_gold_sets("cilin")
    antonyms = read_antonyms(arguments.antonyms)
    sources = {path: hanvec.load(path) for path in arguments.sources}
    min_count = sources[arguments.sources[0]].settings["min_count"]

    columns = [
        *METRICS,
        *(f"{metric}, held out" for metric in METRICS),
        "P@1, listed",
        "INVR, listed",
    ]
    print_header(["Antonym in top 5", "Own character in top 5", *columns, *["INVR by class"] * 3])
    for path, source in sources.items():
        lists = NeighbourLists.from_source(source, min_count)
        print_quality_row(path, lists, gold, antonyms)
        if source.settings.get("method") == "lin":
            print_quality_row(f"{path}, additive", rerank_additively(lists), gold, antonyms)
    for path, source in sources.items():
        if source.settings.get("method") == "blend":
            print(f"\n{path}\n")
            print_calibration(source, gold)


if __name__ == "__main__":
    main()
