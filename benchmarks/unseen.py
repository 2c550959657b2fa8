"""Remove words from a model, compose vectors for them, and compare those with the trained ones."""

import argparse

import numpy as np
from markdown_table import print_header, print_row

import hanvec
from hanvec.numeric.linalg import normalise_rows
from hanvec.text.normalisation import find_han_characters
from hanvec.vectors.lexicon import Lexicon

HELD_OUT_WORD_COUNT = 2000
HELD_OUT_CHARACTER_COUNT = 100
# This many of the most frequent one-character words are never held out.
COMMON_CHARACTER_COUNT = 1000
MIN_WORD_COUNT = 20


def remove_words(model: hanvec.Model, word_ids: np.ndarray) -> hanvec.Model:
    """Return a model with the word vectors of `model`, except those of `word_ids`."""
    remaining_ids = np.setdiff1d(np.arange(len(model)), word_ids)
    words = [model.words[word_id] for word_id in remaining_ids]
    return hanvec.Model.from_vectors(
        Lexicon({"word": words, "char": [], "component": []}, model.lexicon.normalisation),
        model.vectors[remaining_ids],
        model.counts[remaining_ids],
        model.settings,
    )


def compose_vectors(
    model: hanvec.Model, reduced_model: hanvec.Model, word_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `word_ids` of `model` that `reduced_model` can compose, and their vectors."""
    self_pairs = [(model.words[word_id], model.words[word_id]) for word_id in word_ids]
    is_composable = [score is not None for score in reduced_model.similarities(self_pairs)]
    composable_ids = word_ids[is_composable]
    return composable_ids, reduced_model[[model.words[word_id] for word_id in composable_ids]]


def print_accuracy(
    label: str, model: hanvec.Model, word_ids: np.ndarray, predicted_vectors: np.ndarray
) -> None:
    """Print a row with the cosine and rank of the trained vectors of `word_ids`.

    Each word's rank is among all words of `model`, by cosine with its row of `predicted_vectors`.
    """
    cosines = normalise_rows(predicted_vectors) @ normalise_rows(model.vectors).T
    target_cosines = cosines[np.arange(len(word_ids)), word_ids]
    ranks = 1 + (cosines > target_cosines[:, None]).sum(1)
    top_ten_percent = 100 * np.mean(ranks <= 10)
    print_row(
        label, [[len(word_ids), 100 * target_cosines.mean(), np.median(ranks), top_ten_percent]]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    model = hanvec.load(parser.parse_args().model)
    rng = np.random.default_rng(1)
    is_han = np.array([find_han_characters(word) == list(word) for word in model.words])
    is_eligible = is_han & (model.counts >= MIN_WORD_COUNT)
    word_lengths = np.array([len(word) for word in model.words])
    print_header(["Words", "Cosine x100", "Median rank", "In the top 10, %"])

    multi_character_ids = np.flatnonzero(is_eligible & (word_lengths > 1))
    held_out_ids = rng.permutation(multi_character_ids)[:HELD_OUT_WORD_COUNT]
    word_ids, vectors = compose_vectors(model, remove_words(model, held_out_ids), held_out_ids)
    print_accuracy("Composed", model, word_ids, vectors)
    character_means = np.array(
        [normalise_rows(model[list(model.words[word_id])]).mean(0) for word_id in word_ids]
    )
    print_accuracy("The mean of the word's characters", model, word_ids, character_means)

    # A character is unseen only if every word that contains it is removed too.
    single_character_ids = np.flatnonzero(is_eligible & (word_lengths == 1))
    rare_character_ids = single_character_ids[COMMON_CHARACTER_COUNT:]
    if not len(rare_character_ids):
        return
    held_out_ids = rng.permutation(rare_character_ids)[:HELD_OUT_CHARACTER_COUNT]
    characters = {model.words[word_id] for word_id in held_out_ids}
    removed_ids = np.flatnonzero([not characters.isdisjoint(word) for word in model.words])
    word_ids, vectors = compose_vectors(model, remove_words(model, removed_ids), held_out_ids)
    print_accuracy("An unseen character, from its components", model, word_ids, vectors)


if __name__ == "__main__":
    main()
