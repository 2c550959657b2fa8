"""The `discover_terms` entry point."""

import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from hanvec.api.context import open_run_context
from hanvec.core.errors import InputError, SettingError, StoreError
from hanvec.core.paths import PathLike
from hanvec.core.progress import Progress
from hanvec.core.types import TermFormat
from hanvec.core.validation import check_choice
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.inputs import CorpusInput
from hanvec.corpus.options import ReadOptions
from hanvec.corpus.terms.listing import Term, list_terms
from hanvec.formats.term_list import write_terms
from hanvec.storage.reader import get_artifact_kind
from hanvec.storage.writer import open_output_text
from hanvec.synonyms.review.files import holds_verdicts, read_review_text
from hanvec.synonyms.review.tables import VerdictTable


def _check_output_is_not_input(output: PathLike, *inputs: object) -> None:
    """Raise StoreError if `output` is one of the paths in `inputs`, or in a list among them."""
    for value in inputs:
        for path in value if isinstance(value, list | tuple) else [value]:
            if not (isinstance(path, str | os.PathLike) and os.path.isfile(path)):
                continue
            if os.path.isfile(output) and os.path.samefile(path, output):
                raise StoreError(f"output={output} is also an input; choose another output path")


def _has_verdict_column(path: Path) -> bool:
    """Return whether `path` has verdicts. `holds_verdicts` is true of any table of terms."""
    if not holds_verdicts(path):
        return False
    return VerdictTable(read_review_text(path), path).has_explicit_verdicts()


def _is_prepared(corpus: object) -> bool:
    """Return whether `corpus` is a Corpus, a stored one's path, or a list with only such a path."""
    if isinstance(corpus, list | tuple) and len(corpus) == 1:
        corpus = corpus[0]
    if isinstance(corpus, str | os.PathLike):
        return os.path.isdir(corpus) and bool(get_artifact_kind(Path(corpus)))
    return isinstance(corpus, Corpus)


def discover_terms(
    corpus: CorpusInput | Corpus,
    output: PathLike | None = None,
    *,
    format: TermFormat = "table",
    threads: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[Term]:
    """Find the terms of a raw text that the segmenter's dictionary lacks.

    Args:
        corpus: Raw text in any form that `prepare` accepts, or a corpus prepared from it.
        output: The file to write the terms to; None to write nothing.
        format: "table" for a TSV file with counts, scores and examples, or "jieba" or "ik" for a
            dictionary. Each can be passed back as `dictionary`.
        threads: The thread count; None for all cores.
        ray: The address of a Ray cluster; None to run locally.
        progress: The listener for progress events.
        **options: The input options of `prepare`. The terms of `dictionary` are not listed.

    Returns:
        The terms by descending score, each with the fields `term`, `count`, `score` and `example`.

    Raises:
        SettingError: If an option is unknown or invalid.
        InputError: If the text cannot be read or is already segmented.
        StoreError: If `output` cannot be written, is one of the inputs, or contains verdicts.
    """
    check_choice("format", format, TermFormat)
    if output is None and format != "table":
        raise SettingError(f"format={format!r} requires output, the file to write")
    if output is not None:
        _check_output_is_not_input(
            output, corpus, options.get("dictionary"), options.get("stop_words")
        )
        if _has_verdict_column(Path(output)):
            raise StoreError(f"output={output} contains verdicts; choose another output path")
    read_options = replace(ReadOptions.pop_from_kwargs(options), discover_terms=True)
    if options:
        raise SettingError(f"{next(iter(options))} is not an option of discover_terms")
    with (
        nullcontext() if output is None else open_output_text(Path(output)) as output_file,
        open_run_context(None, "corpus", threads=threads, ray=ray, progress=progress) as context,
    ):
        encoded_corpus = context.read_corpus(corpus, read_options)
        if "raw" not in encoded_corpus.forms:
            raise InputError(
                f"term discovery requires raw text, but the corpus is "
                f"{' and '.join(encoded_corpus.forms)}; set input to raw if that is wrong"
            )
        if _is_prepared(corpus) and not encoded_corpus.term_scores:
            raise InputError("the prepared corpus has no discovered terms; pass its raw text")
        terms = list_terms(encoded_corpus)
        if output_file:
            write_terms(output_file, terms, format)
    return terms
