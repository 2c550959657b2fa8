"""The order of the read-out's steps. docs/methods.md describes them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, iter_slices
from hanvec.numeric.linalg import add_unit_rows, centre_rows
from hanvec.training.models.plan import Plan
from hanvec.training.readout.blend import add_character_vectors, add_output_rows
from hanvec.training.readout.count_vectors import compute_aligned_count_vectors
from hanvec.training.readout.mixing_weights import compute_mixing_weights
from hanvec.training.readout.prior import Prior, fuse_prior
from hanvec.training.run_inputs import RunInputs
from hanvec.vectors.oov import PriorVocabulary


class Readout(NamedTuple):
    """The final vectors of a model, and the arrays that it stores with them."""

    vectors: Float32Array
    """The rows of the words, then the characters, then the parts."""
    count_vectors: NDArray[np.float16] | None = None
    word_priors: NDArray[np.float16] | None = None
    prior_vocabulary: PriorVocabulary | None = None


def compute_plain_vectors(input_weights: Float32Array, plan: Plan) -> Float32Array:
    """Return the weighted sum of input rows for each list in `plan.readout_rows`."""
    readout_matrix = plan.readout_rows.to_csr(plan.input_row_count)
    vectors = np.empty((len(plan.readout_rows), input_weights.shape[1]), np.float32)
    for span in iter_slices(len(vectors)):
        used_rows = np.unique(readout_matrix[span].indices)
        vectors[span] = readout_matrix[span][:, used_rows] @ input_weights[used_rows]
    return vectors


def compute_readout(
    plain_vectors: Float32Array,
    output_weights: Float32Array,
    run: RunInputs,
    prior: Prior | None,
    thread_count: int = 1,
) -> Readout:
    """Return the final vectors of `run`, which overwrite `plain_vectors`."""
    is_blend = run.settings.readout == "blend"
    if not is_blend and prior is None:
        return Readout(plain_vectors)
    vocabulary = run.vocabulary
    weights = compute_mixing_weights(
        vocabulary, run.corpus.rules, prior.is_token if prior else None
    )
    word_vectors, character_vectors, part_vectors = (
        plain_vectors[span] for span in vocabulary.lexicon.slices.values()
    )
    count_vectors = None
    if is_blend:
        add_output_rows(word_vectors, output_weights)
        count_vectors = compute_aligned_count_vectors(run, word_vectors, thread_count)
        add_unit_rows(word_vectors, count_vectors, weights.count_vector)
        if len(character_vectors):
            add_character_vectors(word_vectors, character_vectors, vocabulary, weights.characters)
        if len(part_vectors):
            part_vectors[:] = centre_rows(part_vectors)
    if prior is None:
        return Readout(plain_vectors, count_vectors)
    word_priors, prior_vocabulary = fuse_prior(plain_vectors, prior, vocabulary, weights)
    return Readout(plain_vectors, count_vectors, word_priors, prior_vocabulary)
