"""Discovered terms as a table for editing, or as a dictionary for jieba or the IK analyser."""

from collections.abc import Sequence
from typing import IO

from hanvec.core.types import TermFormat
from hanvec.corpus.terms.listing import Term
from hanvec.text.tables import write_rows


def write_terms(file: IO[str], terms: Sequence[Term], format: TermFormat) -> None:
    """Write `terms` to the UTF-8 `file`. hanvec reads each `format` back as a user dictionary."""
    if format == "table":
        file.write("\ufeff")  # Excel needs the byte order mark to detect UTF-8.
        write_rows(file, [("term", "count", "score", "example")])
        rows = ((term.term, str(term.count), term.score, term.example) for term in terms)
        write_rows(file, rows)
        return
    # With no frequency, jieba computes one that keeps the term whole. A count from the corpus would
    # be too low for that.
    suffix = " nz" if format == "jieba" else ""
    file.writelines(f"{term.term}{suffix}\n" for term in terms)
