"""The entry points `load` and `info`, which open stored artifacts."""

import os
from typing import Any

from hanvec.core.paths import PathLike
from hanvec.corpus.corpus import Corpus
from hanvec.storage.reader import get_artifact_kind
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.model import Model
from hanvec.vectors.protocols import SimilaritySource, require_source_type


def _get_source_class(path: PathLike) -> type[Model | Thesaurus]:
    """Return the class for `path`; `Model.load` reports the error if it stores neither kind."""
    return Thesaurus if get_artifact_kind(path) == Thesaurus.kind else Model


def load(path: PathLike, *, review: PathLike | None = None) -> Model | Thesaurus:
    """Open a saved model or thesaurus, memory-mapping its arrays.

    Args:
        path: The directory or URL of the model or thesaurus.
        review: A file of accepted and rejected word pairs to apply to a thesaurus.

    Returns:
        A `Model` or a `Thesaurus`, according to the manifest at `path`.

    Raises:
        StoreError: If `path` is missing or corrupt, or stores another kind or format version.
        SettingError: If `review` is given for a model.
        InputError: If `review` cannot be read or parsed.
    """
    source = _get_source_class(path).load(path)
    if review is None:
        return source
    return require_source_type(source, Thesaurus, "a review").reviewed(review)


def resolve_source(source: SimilaritySource | PathLike) -> SimilaritySource:
    """Return `source`, after loading it if it is a path."""
    return load(source) if isinstance(source, str | os.PathLike) else source


def info(path: PathLike) -> dict[str, Any]:
    """Verify the checksums of a saved model, thesaurus or prepared corpus, and describe it.

    Args:
        path: The directory or URL of the artifact. Every byte of its arrays is read.

    Returns:
        The JSON-serialisable result of the artifact's `info` method.

    Raises:
        StoreError: If `path` is missing or corrupt, or stores another kind or format version.
    """
    artifact_class = Corpus if get_artifact_kind(path) == "corpus" else _get_source_class(path)
    return artifact_class.load(path, verify=True).info()
