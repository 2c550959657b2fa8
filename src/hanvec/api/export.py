"""The entry point `export`, which writes vectors or synonyms for other programs."""

import os
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import numpy as np

from hanvec.api.export_output import InputPaths, check_output_directory, check_output_file
from hanvec.api.export_synonyms import SynonymOptions, export_synonyms
from hanvec.api.load import resolve_source
from hanvec.core.errors import InputError, SettingError
from hanvec.core.paths import PathLike, is_url
from hanvec.core.types import Analyzer, ExportFormat, SpellingMode, VectorKind
from hanvec.core.validation import check_choice
from hanvec.formats.projector import write_projector
from hanvec.formats.word2vec_writer import write_word2vec
from hanvec.storage.writer import open_output_file
from hanvec.text.normalisation import normalise_word
from hanvec.text.word_lists import read_words
from hanvec.vectors.model import Model
from hanvec.vectors.protocols import SimilaritySource, require_source_type

_DEFAULT_FORMAT_BY_KIND: dict[str, ExportFormat] = {"model": "word2vec", "thesaurus": "solr"}
_PROJECTOR_FILENAMES = ("projector_config.pbtxt", "metadata.tsv", "vectors.tsv")


def export(
    source: SimilaritySource | PathLike,
    output: PathLike,
    *,
    format: ExportFormat | None = None,
    kind: VectorKind = "word",
    words: PathLike | Iterable[str] | None = None,
    threshold: float | None = None,
    per_word: int | None = None,
    review: PathLike | None = None,
    accepted_only: bool = False,
    analyzer: Analyzer | None = None,
    spellings: SpellingMode = "all",
    keep_signs: bool = False,
    weights: PathLike | None = None,
) -> int:
    """Write vectors or synonyms in another program's format, replacing `output` atomically.

    `threshold` and the parameters after it apply only to the synonym formats. Terms that the
    analyser would reject or truncate are omitted, and named in a warning.

    Args:
        source: A model or thesaurus, or its path.
        output: The file to write; a suffix such as ".gz" compresses it. For "projector",
            "solr-schema", "elasticsearch" and "elasticsearch-api", a directory.
        format: A vector format ("word2vec", "word2vec-binary" or "projector"), which requires a
            model, or a synonym format ("solr", "solr-weighted", "solr-schema", "elasticsearch",
            "elasticsearch-api", "meilisearch", "typesense" or "tsv"). None means "word2vec" for a
            model and "solr" for a thesaurus.
        kind: The vectors to write: "word", "char" or "component". Synonym formats require "word".
        words: The only entries to write, as an iterable or the path of a word list; None for all.
        threshold: The minimum score of a synonym. None means 0.75 for a thesaurus of the synonym
            method. For any other source, it selects only the accepted pairs. For "solr-weighted",
            it is the minimum weight, and None means no minimum.
        per_word: The maximum number of unreviewed synonyms of a word; None for 3. For
            "solr-weighted", None means 12, and only related words are dropped to meet it.
        review: A file of word pairs. Accepted pairs are written and rejected pairs never,
            regardless of `threshold` and `per_word`.
        accepted_only: Whether to write only the accepted pairs.
        analyzer: The search engine's tokenizer: "standard", "smartcn", "ik" or "whitespace". None
            means "standard", but for "solr" and "tsv" only the terms that all four accept.
        spellings: "all" writes a rule for each script and letter case of a word, and "stored" for
            its most frequent spelling only.
        keep_signs: The same as `analyzer="whitespace"`.
        weights: For "solr-weighted", a file of expansion weights; None for the packaged ones.

    Returns:
        The number of vectors, rules or table rows written.

    Raises:
        SettingError: If an argument is invalid, or does not apply to `format` or `source`.
        InputError: If `words` is empty, `words` or `review` cannot be read, or no synonym pair is
            selected.
        UnknownWordError: If, for a vector format, an item of `words` has no vector.
        StoreError: If `source` cannot be loaded, or `output` cannot be written, is an input of
            this call, or holds verdicts.
    """
    check_choice("format", format, ExportFormat, optional=True)
    if is_url(output):
        raise SettingError(f"output must be a local path, not the URL {output}")
    options = SynonymOptions(
        threshold=threshold,
        per_word=per_word,
        review=review,
        accepted_only=accepted_only,
        analyzer=analyzer,
        spellings=spellings,
        keep_signs=keep_signs,
        weights=weights,
    )
    source = resolve_source(source)
    format = format or _DEFAULT_FORMAT_BY_KIND[source.kind]
    input_paths = {
        name: path
        for name, path in (("review", review), ("words", words), ("weights", weights))
        if isinstance(path, str | os.PathLike)
    }
    selected_words = None if words is None else _resolve_word_list(words)

    if format in ("word2vec", "word2vec-binary", "projector"):
        model = require_source_type(source, Model, f"the format {format}")
        for field in fields(options):
            if getattr(options, field.name) != field.default:
                raise SettingError(f"{field.name} applies only to synonym formats, not to {format}")
        return _export_vectors(model, Path(output), format, kind, selected_words, input_paths)
    if kind != "word":
        raise SettingError(f"the format {format} requires kind='word', not {kind!r}")
    return export_synonyms(source, Path(output), format, selected_words, options, input_paths)


def _resolve_word_list(words: PathLike | Iterable[str]) -> list[str]:
    """Return the distinct normalised `words`, after reading them if `words` is a path."""
    raw_words = read_words(words) if isinstance(words, str | os.PathLike) else words
    distinct_words = list(dict.fromkeys(map(normalise_word, raw_words)))
    if not distinct_words:
        raise InputError("words is empty; list at least one word, or omit it to export all words")
    return distinct_words


def _export_vectors(
    model: Model,
    output_path: Path,
    format: ExportFormat,
    kind: VectorKind,
    words: list[str] | None,
    input_paths: InputPaths,
) -> int:
    """Write the vectors of `words`, or of all names of `kind`, and return the row count."""
    names, vectors = model.of_kind(kind)
    if words is not None:
        names = words
        vectors = np.array([model.lookup(word, kind).vector for word in words])
    if format == "projector":
        check_output_directory(output_path, _PROJECTOR_FILENAMES, input_paths)
        write_projector(output_path, names, vectors)
    else:
        check_output_file(output_path, input_paths)
        with open_output_file(output_path) as file:
            write_word2vec(file, names, vectors, binary=format == "word2vec-binary")
    return len(names)
