"""Reading documents, queries and relevance judgments in the layout of the BEIR benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import orjson

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.core.warnings import warn_caller
from hanvec.evaluation.retrieval.judgments import read_judgments
from hanvec.text.reader import read_text

_COMPRESSION_SUFFIXES = ("", ".gz", ".xz", ".bz2", ".zst")
_JUDGMENT_FILENAMES = ("qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv", "qrels/train.tsv")
_MIN_QUERY_COUNT = 2


class JudgedQuery(NamedTuple):
    """A query that has at least one relevant document."""

    text: str
    grades: dict[int, float]
    """The positive grade of each relevant document, by its index; negative if it is missing."""


@dataclass(frozen=True)
class RetrievalSet:
    """The texts of the documents, each with its title, and the judged queries in file order."""

    documents: list[str]
    queries: list[JudgedQuery]


def _find_file(directory: Path, filenames: tuple[str, ...]) -> Path:
    """Return the first of `filenames` in `directory`, which may be compressed."""
    for filename, suffix in product(filenames, _COMPRESSION_SUFFIXES):
        if (path := directory / f"{filename}{suffix}").is_file():
            return path
    raise InputError(
        f"{directory} has no {' or '.join(filenames)}; retrieval must be a directory with "
        "corpus.jsonl, queries.jsonl and qrels.tsv"
    )


def _iter_lines(path: Path) -> Iterator[str]:
    remainder = ""
    for chunk in read_text(path):
        *lines, remainder = (remainder + chunk).split("\n")
        yield from lines
    yield remainder


def _parse_record(line: str) -> tuple[str, str]:
    """Return the id of the JSON object `line`, and its title and text. Raises ValueError."""
    record = orjson.loads(line)
    if not isinstance(record, dict):
        raise ValueError("expected a JSON object")
    record_id = record.get("_id", record.get("id"))
    if type(record_id) not in (str, int):
        raise ValueError(f'"_id" must be a string or an integer, not {record_id!r:.40}')
    if "text" not in record:
        raise ValueError(f'the object has no "text", only {", ".join(record):.80}')
    for key in ("title", "text"):
        if not isinstance(record.get(key), str | None):
            raise ValueError(f'"{key}" must be a string, not {record[key]!r:.40}')
    return str(record_id).strip(), " ".join(filter(None, (record.get("title"), record["text"])))


def read_texts(path: Path) -> dict[str, str]:
    """Return each record's title and text by its id. Raises InputError if `path` is invalid."""
    text_by_id: dict[str, str] = {}
    for line_number, line in enumerate(_iter_lines(path), 1):
        if not line.strip():
            continue
        try:
            record_id, text = _parse_record(line)
            if text_by_id.setdefault(record_id, text) != text:
                raise ValueError(f"the id {record_id!r:.40} already has another text")
        except orjson.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {line_number:,}: invalid JSON ({error.msg}); "
                "each line must be one object"
            ) from error
        except ValueError as error:
            raise InputError(f"{path}, line {line_number:,}: {error}") from error
    if not text_by_id:
        raise InputError(f"{path} is empty")
    return text_by_id


def _check_ids(judged_ids: list[str], known_ids: dict[str, str], path: Path, effect: str) -> None:
    """Raise InputError if `path` lacks most of `judged_ids`, and warn if it lacks any."""
    missing_ids = [judged_id for judged_id in judged_ids if judged_id not in known_ids]
    if not missing_ids:
        return
    message = (
        f"{path} lacks {len(missing_ids):,} of the {len(judged_ids):,} judged ids, "
        f"such as {missing_ids[0]!r:.40}"
    )
    if 2 * len(missing_ids) > len(judged_ids):
        raise InputError(f"{message}; its ids are like {next(iter(known_ids))!r:.40}")
    warn_caller(f"{message}; {effect}")


def read_retrieval_set(directory: PathLike) -> RetrievalSet:
    """Read the three files of `directory`. Queries without a relevant document are skipped.

    Raises InputError if a file is missing or invalid, or fewer than two queries are judged.
    """
    corpus_path = _find_file(Path(directory), ("corpus.jsonl",))
    queries_path = _find_file(Path(directory), ("queries.jsonl",))
    judgments_path = _find_file(Path(directory), _JUDGMENT_FILENAMES)
    grades_by_query = read_judgments(judgments_path)
    query_texts = read_texts(queries_path)
    _check_ids(list(grades_by_query), query_texts, queries_path, "those queries are skipped")
    query_ids = [query_id for query_id in query_texts if query_id in grades_by_query]
    if len(query_ids) < _MIN_QUERY_COUNT:
        raise InputError(
            f"{judgments_path} has a positive score for {len(query_ids)} of the queries; "
            f"an evaluation requires {_MIN_QUERY_COUNT}"
        )
    documents = read_texts(corpus_path)
    judged_ids = list(dict.fromkeys(chain(*map(grades_by_query.__getitem__, query_ids))))
    _check_ids(judged_ids, documents, corpus_path, "those documents count as never found")
    index_by_id = {document_id: -1 - index for index, document_id in enumerate(judged_ids)}
    index_by_id.update(zip(documents, range(len(documents)), strict=True))
    queries = [
        JudgedQuery(
            query_texts[query_id],
            {index_by_id[key]: grade for key, grade in grades_by_query[query_id].items()},
        )
        for query_id in query_ids
    ]
    return RetrievalSet(list(documents.values()), queries)
