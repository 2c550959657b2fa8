"""The `Model` class and its stored format."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, iter_row_chunks
from hanvec.core.errors import SettingError
from hanvec.core.types import VectorKind
from hanvec.core.validation import check_choice
from hanvec.numeric.linalg import compute_norms
from hanvec.storage.arrays import pack_strings, unpack_strings
from hanvec.storage.reader import Artifact, NamedArrays
from hanvec.storage.storable import Storable
from hanvec.text.normalisation import Normalisation
from hanvec.text.rules import TokenRules
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.oov import PriorVocabulary
from hanvec.vectors.protocols import NeighbourTable
from hanvec.vectors.search import find_nearest_other_rows
from hanvec.vectors.space import VectorSpace
from hanvec.vectors.subwords import SubwordComposer

Texts = str | Iterable[str | Sequence[str]]

# The stored key of the array that lists the names of each kind.
_VOCABULARY_KEYS: dict[VectorKind, str] = {
    "word": "words",
    "char": "characters",
    "component": "components",
}


class TrainingData(NamedTuple):
    """The state that a model stores for continued training."""

    input_weights: Float32Array
    """The rows of the words, then of the characters, then of the components."""
    output_weights: Float32Array
    """One row for each word."""
    rules: TokenRules
    """The rules that the corpus was tokenised with."""
    parts_table: dict[str, list[str]]
    """The user's decomposition of each character into components."""
    non_compositional: list[str]
    """The words that were trained without their characters."""
    history: list[dict[str, Any]]
    """For each training run, its corpus fingerprint, token count and losses."""
    count_vectors: NDArray[np.float16] | None = None
    """One row for each word, if the read-out used them."""
    word_priors: NDArray[np.float16] | None = None
    """One unit row for each word, if a pretrained prior is fused into the vectors."""


def _check_row_count(arrays: NamedArrays, key: str, expected_count: int, row_label: str) -> None:
    """Raise ValueError unless `arrays[key]` has `expected_count` rows, one per `row_label`."""
    if len(arrays[key]) != expected_count:
        raise ValueError(
            f"array {key!r} has {len(arrays[key])} rows; "
            f"expected {expected_count}, one for each {row_label}"
        )


def _check_array_shapes(arrays: NamedArrays, lexicon: Lexicon, feature_count: int) -> None:
    """Raise ValueError if a stored array disagrees with `lexicon` or the `feature_count`."""
    word_count = len(lexicon.names["word"])
    name_count = sum(map(len, lexicon.names.values()))
    _check_row_count(arrays, "vectors", name_count, "word, character and component")
    _check_row_count(arrays, "norms", name_count, "row of 'vectors'")
    _check_row_count(arrays, "counts", word_count, "word")
    for key in ("outputs", "count_vectors", "word_priors"):
        if key in arrays:
            _check_row_count(arrays, key, word_count, "word")
    expected_shape = feature_count, arrays["vectors"].shape[1]
    if arrays["piece_vectors"].shape != expected_shape:
        raise ValueError(
            f"array 'piece_vectors' has shape {arrays['piece_vectors'].shape}; "
            f"expected {expected_shape}, from the length of 'pieces' and the width of 'vectors'"
        )


class Model(VectorSpace, Storable):
    """Word, character and component vectors in one vector space.

    `hanvec.train`, `hanvec.import_vectors` and `hanvec.load` return instances.

    Attributes:
        words: The trained words, in descending order of frequency.
        characters: The characters that have trained vectors.
        components: The components that have trained vectors.
        counts: The corpus frequency of each word.
        vectors: One row for each word.
        norms: The norm of each row of `vectors`.
        vector_size: The dimension of the vectors.
        settings: The training settings, by name.
    """

    kind = "model"

    def __init__(self, artifact: Artifact) -> None:
        """Wrap the arrays of `artifact`; raise ValueError if their shapes are inconsistent."""
        arrays = artifact.arrays
        normalisation = Normalisation.from_metadata(artifact.metadata)
        names = {kind: unpack_strings(arrays[key]) for kind, key in _VOCABULARY_KEYS.items()}
        lexicon = Lexicon(names, normalisation)
        subword_features = unpack_strings(arrays["pieces"])
        _check_array_shapes(arrays, lexicon, len(subword_features))
        composer = SubwordComposer(subword_features, arrays["piece_vectors"])
        prior_vocabulary = None
        if "prior_words" in arrays:
            prior_words = unpack_strings(arrays["prior_words"])
            _check_row_count(arrays, "prior_vectors", len(prior_words), "item of 'prior_words'")
            prior_vocabulary = PriorVocabulary(prior_words, arrays["prior_vectors"])
        super().__init__(lexicon, arrays["vectors"], arrays["norms"], composer, prior_vocabulary)
        self.artifact = artifact
        self.counts: NDArray[Any] = arrays["counts"]
        self.settings: dict[str, Any] = artifact.metadata["settings"]

    @cached_property
    def rules(self) -> TokenRules:
        """The rules that the training text was tokenised with, which also apply to new text."""
        return TokenRules.from_string_lists(
            self.lexicon.normalisation, self.artifact.get_optional_strings
        )

    @classmethod
    def from_vectors(
        cls,
        lexicon: Lexicon,
        vectors: Float32Array,
        counts: NDArray[Any],
        settings: dict[str, Any],
        *,
        training_data: TrainingData | None = None,
        imported_from: str | None = None,
        fit_word_count: int | None = None,
        prior_name: str | None = None,
        prior_vocabulary: PriorVocabulary | None = None,
        thread_count: int = 1,
    ) -> Self:
        """Build a model and its stored form. This is the only writer of the model format.

        Args:
            lexicon: The names of the rows of `vectors`.
            vectors: One row for each word, then each character, then each component.
            counts: The corpus frequency of each word.
            settings: The training settings, by name.
            training_data: The state for continued training; None for imported vectors.
            imported_from: The name of the file that imported vectors were read from.
            fit_word_count: How many of the most frequent words the vectors of unseen words are
                fitted on; None for all.
            prior_name: The pretrained prior that is fused into `vectors`, if any.
            prior_vocabulary: That prior's vectors for words outside `lexicon`.
            thread_count: The number of threads that fit the vectors of unseen words.

        Returns:
            A model that is not yet saved.

        Raises:
            ValueError: If the row count of an array does not match `lexicon`.
        """
        words = lexicon.names["word"][:fit_word_count]
        word_vectors = vectors[lexicon.slices["word"]][:fit_word_count]
        if prior_vocabulary:
            words = [*words, *prior_vocabulary.words]
            word_vectors = np.concatenate([word_vectors, prior_vocabulary.vectors])
        composer = SubwordComposer.fit(words, word_vectors, lexicon.normalisation, thread_count)
        rules = training_data.rules if training_data else TokenRules()
        metadata = lexicon.normalisation.to_metadata()
        if imported_from is not None:
            metadata["imported_from"] = imported_from
        if prior_name is not None:
            metadata["prior"] = prior_name
        metadata |= {
            "settings": settings,
            "history": training_data.history if training_data else [],
        }
        arrays: NamedArrays = {
            key: pack_strings(lexicon.names[kind]) for kind, key in _VOCABULARY_KEYS.items()
        }
        arrays |= {
            "vectors": vectors,
            "norms": np.concatenate([compute_norms(rows) for rows in iter_row_chunks(vectors)]),
            **{name: pack_strings(words) for name, words in rules.to_string_lists().items()},
            "pieces": pack_strings(composer.features),
            "piece_vectors": composer.vectors,
        }
        if prior_vocabulary:
            arrays["prior_words"] = pack_strings(prior_vocabulary.words)
            arrays["prior_vectors"] = prior_vocabulary.vectors
        if training_data is None:
            return cls(Artifact(metadata, arrays | {"counts": counts}))
        parts_lines = (
            " ".join([char, *parts]) for char, parts in training_data.parts_table.items()
        )
        arrays |= {
            "inputs": training_data.input_weights,
            "outputs": training_data.output_weights,
            "counts": counts,
            "parts_table": pack_strings(parts_lines),
            "non_compositional": pack_strings(training_data.non_compositional),
        }
        if training_data.count_vectors is not None:
            arrays["count_vectors"] = training_data.count_vectors
        if training_data.word_priors is not None:
            arrays["word_priors"] = training_data.word_priors
        return cls(Artifact(metadata, arrays))

    @cached_property
    def training_data(self) -> TrainingData | None:
        """The stored state for continued training, or None if the vectors were imported."""
        if self.is_imported:
            return None
        arrays = self.artifact.arrays
        parts_lines = map(str.split, unpack_strings(arrays["parts_table"]))
        return TrainingData(
            input_weights=arrays["inputs"],
            output_weights=arrays["outputs"],
            rules=self.rules,
            parts_table={char: parts for char, *parts in parts_lines},
            non_compositional=unpack_strings(arrays["non_compositional"]),
            history=self.artifact.metadata["history"],
            count_vectors=arrays.get("count_vectors"),
            word_priors=arrays.get("word_priors"),
        )

    @property
    def entry_min_count(self) -> None:
        """None, since a model stores no neighbour lists."""

    def build_neighbour_table(self, min_count: int, topn: int) -> NeighbourTable:
        """Find the nearest neighbours of each frequent word among the other frequent words.

        Args:
            min_count: The minimum corpus frequency of a word in the table.
            topn: The maximum number of neighbours of each word.

        Returns:
            The words, their counts, and their neighbours with cosines.
        """
        word_count = int(np.count_nonzero(self.counts >= min_count))
        words = list(self.words[:word_count])
        rows, scores = find_nearest_other_rows(self.vectors[:word_count], topn)
        neighbours = [[words[row] for row in neighbour_rows] for neighbour_rows in rows.tolist()]
        return NeighbourTable(words, self.counts[:word_count], [], neighbours, scores.tolist())

    def embed(self, texts: Texts, *, unknown: Literal["error", "zero"] = "error") -> Float32Array:
        """Compute sentence vectors, as sums of word vectors that down-weight frequent words.

        Args:
            texts: One raw string, or an iterable of raw strings or token lists.
            unknown: The result for a text in which no token has a vector: "error" raises, and
                "zero" gives a zero vector.

        Returns:
            A unit vector for one string; otherwise a matrix with a unit vector for each text.

        Raises:
            InputError: If a text is neither a string nor a list of strings.
            SettingError: If `unknown` is invalid.
            UnknownWordError: If no token of a text has a vector and `unknown` is "error".
        """
        # Imported here because it loads SciPy, which word queries do not need.
        from hanvec.vectors.sentences import embed_texts

        check_choice("unknown", unknown, Literal["error", "zero"])
        text_batch = [texts] if isinstance(texts, str) else texts
        vectors = embed_texts(
            self, self.counts, self.rules, text_batch, allow_zeros=unknown == "zero"
        )
        return vectors[0] if isinstance(texts, str) else vectors

    def to_gensim(self, kind: VectorKind = "word") -> Any:
        """Copy the vectors of one kind to gensim.

        Args:
            kind: "word", "char" or "component".

        Returns:
            A `gensim.models.KeyedVectors`. For words, it has the attribute "count".

        Raises:
            SettingError: If gensim is not installed, or the model has no vectors of `kind`.
        """
        try:
            from gensim.models import KeyedVectors
        except ImportError as error:
            raise SettingError(
                "to_gensim requires gensim; install it from conda-forge, which builds it for "
                "this Python version"
            ) from error
        names, vectors = self.of_kind(kind)
        keyed_vectors = KeyedVectors(self.vector_size)
        keyed_vectors.vectors = np.array(vectors)
        keyed_vectors.index_to_key = list(names)
        keyed_vectors.key_to_index = {name: row for row, name in enumerate(names)}
        if kind == "word":
            keyed_vectors.expandos["count"] = np.array(self.counts)
        return keyed_vectors

    @property
    def is_imported(self) -> bool:
        """Whether the model is imported: it has only word vectors, and estimated `counts`."""
        return "outputs" not in self.artifact.arrays

    def info(self) -> dict[str, Any]:
        """Describe the model.

        Returns:
            A JSON-serialisable dictionary with "kind", the numbers of "words", "characters" and
            "components", and the stored metadata: "script", "case", "normalisation_version",
            "settings", "history", "imported_from" for an imported model, and "prior" for a model
            that has one.
        """
        sizes = {key: len(self.lexicon.names[kind]) for kind, key in _VOCABULARY_KEYS.items()}
        return {"kind": self.kind} | sizes | self.artifact.metadata

    def __repr__(self) -> str:
        return f"<hanvec.Model {self.settings['model']}: {len(self):,} words x {self.vector_size}>"
