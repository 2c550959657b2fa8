"""Embeddings of the entries, from a trained model and from the context matrix."""

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.core.errors import InputError
from hanvec.numeric.decomposition import compute_randomised_svd
from hanvec.numeric.linalg import centre_rows, normalise_rows
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.tables import Table
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.vectors.model import Model

_SVD_RANK = 160
_MAX_SVD_CONTEXT_COUNT = 30_000
_MIN_VOCABULARY_COVERAGE = 0.9


def find_model_rows(model: Model, words: list[str]) -> tuple[list[int], list[int]]:
    """Return the indices of those `words` that `model` has, and their rows in it."""
    rows = model.lexicon.find_rows(words, "word")
    known_ids = [entry_id for entry_id, row in enumerate(rows) if row is not None]
    return known_ids, [row for row in rows if row is not None]


def extract_model_embeddings(model: Model, words: list[str]) -> NamedArrays:
    """Return the tables of the centred final, input and output vectors of `words` in `model`.

    In all three, a word that `model` lacks has its composed vector, or else zeros.
    Raises InputError if `model` lacks more than a tenth of `words`.
    """
    known_ids, known_rows = find_model_rows(model, words)
    missing_ids = sorted(set(range(len(words))).difference(known_ids))
    if len(missing_ids) > (1 - _MIN_VOCABULARY_COVERAGE) * len(words):
        raise InputError(
            f"the vectors lack {len(missing_ids):,} of the thesaurus's {len(words):,} words, "
            f"such as {words[missing_ids[0]]}; use a model of this text, or omit vectors"
        )
    # A word's similarity with itself is None if the model cannot compose a vector for it.
    self_cosines = model.similarities((words[index], words[index]) for index in missing_ids)
    composed_ids = [
        entry_id for entry_id, cosine in zip(missing_ids, self_cosines, strict=True) if cosine
    ]
    composed_vectors = normalise_rows(model[[words[entry_id] for entry_id in composed_ids]])
    assert model.training_data
    matrices = {
        Table.VECTORS: model.vectors,
        Table.INPUTS: model.training_data.input_weights,
        Table.OUTPUTS: model.training_data.output_weights,
    }
    tables: NamedArrays = {}
    for table, matrix in matrices.items():
        embeddings = np.zeros((len(words), model.vector_size), np.float32)
        embeddings[known_ids] = centre_rows(matrix[known_rows])
        embeddings[composed_ids] = composed_vectors
        tables[table] = embeddings
    return tables


def compute_context_svd(contexts: ContextMatrix, thread_count: int) -> Float32Array:
    """Return the centred rows of U * sqrt(S), from a randomised SVD of `contexts` with unit rows.

    The columns are in ascending order of singular value. In this space, two rare words can be
    similar although they share few contexts.
    """
    matrix = contexts.to_csr()
    column_sizes = np.bincount(matrix.indices, minlength=matrix.shape[1])
    frequent_columns = np.argsort(-column_sizes, kind="stable")[:_MAX_SVD_CONTEXT_COUNT]
    matrix = matrix[:, np.sort(frequent_columns)]
    norms = np.sqrt(matrix.power(2).sum(1))
    matrix.data /= np.repeat(norms, np.diff(matrix.indptr))

    singular_vectors, eigenvalues = compute_randomised_svd(matrix, _SVD_RANK, thread_count)
    return centre_rows(singular_vectors * eigenvalues**0.25)
