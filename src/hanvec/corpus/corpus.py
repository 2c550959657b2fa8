"""The encoded corpus and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array, is_in_bounds
from hanvec.core.paths import PathLike
from hanvec.corpus.syntax import HEAD_COLUMN, SYNTAX_COLUMN_COUNT, Syntax
from hanvec.storage.arrays import pack_strings, unpack_strings
from hanvec.storage.reader import Artifact, NamedArrays, make_corruption_error, read_artifact
from hanvec.storage.writer import lock_output_directory
from hanvec.text.normalisation import Normalisation
from hanvec.text.rules import TokenRules

LINE_END_ID = -1


@dataclass(frozen=True, repr=False, eq=False)
class Corpus:
    """A tokenised text, encoded as ids.

    It keeps every token, including rare words and punctuation, so it suits any training settings.
    """

    tokens: list[str]
    """The distinct tokens, most frequent first, each in its most frequent spelling."""
    counts: Int64Array
    """The frequency of each of `tokens`."""
    ids: Int32Array
    """The memory-mapped text: indices into `tokens`, and LINE_END_ID after each line."""
    forms: tuple[str, ...]
    """The forms that the input had: "raw", "segmented", "tagged" or "conllu"."""
    rules: TokenRules
    fingerprint: str
    """A SHA-256 of `tokens` and `ids`, independent of the input's file format and encoding."""
    syntax: Syntax | None = None
    """The tags and dependencies; None unless all of the text is annotated."""
    term_scores: Mapping[str, float] = field(default_factory=dict)
    """The score of each of `rules.discovered_terms` that was discovered in this text."""
    part_context_length: int = 0
    """How many ids at the end of `ids` are extra contexts for the parts of terms."""
    skipped: Mapping[str, int] = field(default_factory=dict)
    """The count of each kind of input that is not in the corpus, such as invalid lines."""

    @property
    def text_ids(self) -> Int32Array:
        """The ids of the input text, without the extra contexts."""
        return self.ids[: len(self.ids) - self.part_context_length]

    def slice_ids(self, span: slice) -> Self:
        """Extract a range of the text without the vocabulary, small enough to send to a worker.

        Args:
            span: The range of `ids` to keep.

        Returns:
            A corpus with that range of `ids` and `syntax`, and with empty `tokens` and `counts`.
        """
        syntax = self.syntax._replace(columns=self.syntax.columns[span]) if self.syntax else None
        return replace(
            self,
            tokens=[],
            counts=self.counts[:0],
            ids=self.ids[span],
            syntax=syntax,
            rules=TokenRules(self.rules.normalisation),
            term_scores={},
            part_context_length=0,
        )

    def info(self) -> dict[str, Any]:
        """Describe the corpus.

        Returns:
            The keys kind, forms, script, case, normalisation_version, tokens (the total count),
            distinct_tokens, discovered_terms, part_context_length and fingerprint, then
            annotated_by if the corpus has tags or dependencies, and skipped if input was skipped.
        """
        metadata: dict[str, Any] = {
            "kind": "corpus",
            "forms": list(self.forms),
            **self.rules.normalisation.to_metadata(),
            "tokens": int(self.counts.sum()),
            "distinct_tokens": len(self.tokens),
            "discovered_terms": len(self.rules.discovered_terms),
            "part_context_length": self.part_context_length,
            "fingerprint": self.fingerprint,
        }
        if self.syntax:
            metadata["annotated_by"] = self.syntax.source
        if self.skipped:
            metadata["skipped"] = dict(self.skipped)
        return metadata

    def to_artifact(self) -> Artifact:
        """Convert the corpus to its stored form.

        Returns:
            The metadata and the named arrays that `save` writes.
        """
        arrays: NamedArrays = {
            "tokens": pack_strings(self.tokens),
            "counts": self.counts,
            "ids": self.ids,
            **{name: pack_strings(words) for name, words in self.rules.to_string_lists().items()},
            "term_scores": np.array(
                [self.term_scores.get(term, np.nan) for term in self.rules.discovered_terms]
            ),
        }
        if self.syntax:
            arrays |= {"labels": pack_strings(self.syntax.labels), "syntax": self.syntax.columns}
        return Artifact(self.info(), arrays)

    def save(self, path: PathLike) -> None:
        """Write the corpus to a directory, atomically replacing a corpus that is already there.

        Args:
            path: The directory or URL.

        Raises:
            StoreError: If `path` cannot be written, is locked, or contains something else.
        """
        with lock_output_directory(path, "corpus") as writer:
            writer.write(self.to_artifact())

    @classmethod
    def load(cls, path: PathLike, *, verify: bool = False) -> Self:
        """Open a saved corpus.

        Args:
            path: The directory or URL that `prepare` or `save` wrote.
            verify: Whether to compute the checksum of each whole array, instead of a sample.

        Returns:
            The corpus, with its arrays memory-mapped.

        Raises:
            StoreError: If `path` contains no corpus, or a corrupt one.
        """
        artifact = read_artifact(path, "corpus", verify=verify)
        try:
            corpus = cls._from_artifact(artifact)
            corpus._validate_arrays()
        except KeyError as error:
            raise make_corruption_error(path, f"the manifest has no entry {error}") from error
        except ValueError as error:
            raise make_corruption_error(path, error) from error
        return corpus

    @classmethod
    def _from_artifact(cls, artifact: Artifact) -> Self:
        arrays = artifact.arrays
        metadata = artifact.metadata
        syntax = None
        if "annotated_by" in metadata:
            labels = unpack_strings(arrays["labels"])
            syntax = Syntax(labels, arrays["syntax"], metadata["annotated_by"])
        rules = TokenRules.from_string_lists(
            Normalisation.from_metadata(metadata), artifact.get_optional_strings
        )
        scores = zip(rules.discovered_terms, arrays.get("term_scores", ()), strict=True)
        return cls(
            tokens=unpack_strings(arrays["tokens"]),
            counts=arrays["counts"],
            ids=arrays["ids"],
            forms=tuple(metadata["forms"]),
            rules=rules,
            fingerprint=metadata["fingerprint"],
            syntax=syntax,
            term_scores={term: float(score) for term, score in scores if not np.isnan(score)},
            part_context_length=metadata.get("part_context_length", 0),
            skipped=metadata.get("skipped", {}),
        )

    def _validate_arrays(self) -> None:
        """Raise ValueError if the arrays are inconsistent. Kernels index by them unchecked."""
        token_count = len(self.tokens)
        if len(self.counts) != token_count:
            raise ValueError(
                f"array 'counts' has {len(self.counts):,} rows; "
                f"expected {token_count:,}, as in 'tokens'"
            )
        if self.ids[-1:].tolist() != [LINE_END_ID]:
            raise ValueError(
                f"array 'ids' ends with {self.ids[-1:].tolist()}; "
                f"expected the line terminator {LINE_END_ID}"
            )
        if not is_in_bounds(self.ids, np.int32, LINE_END_ID, token_count):
            raise ValueError(
                f"array 'ids' must contain int32 values from {LINE_END_ID} to {token_count - 1:,}, "
                f"as 'tokens' has {token_count:,} entries"
            )
        if self.syntax is None:
            return
        columns = self.syntax.columns
        expected_shape = (len(self.ids), SYNTAX_COLUMN_COUNT)
        if columns.shape != expected_shape:
            raise ValueError(
                f"array 'syntax' has shape {columns.shape}; "
                f"expected {expected_shape}, with one row for each entry of 'ids'"
            )
        label_count = len(self.syntax.labels)
        if not is_in_bounds(columns[:, :HEAD_COLUMN], np.int16, 0, label_count):
            raise ValueError(
                f"array 'syntax' must contain int16 label ids from 0 to {label_count - 1:,}, "
                f"as 'labels' has {label_count:,} entries"
            )
