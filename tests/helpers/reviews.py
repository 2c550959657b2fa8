"""Review files, and the verdicts that they contain."""

import csv
import os
import time

from hanvec.synonyms.review.files import read_review
from hanvec.synonyms.review.records import create_record
from hanvec.synonyms.review.store import ReviewStore
from hanvec.synonyms.review.verdicts import Review
from hanvec.text.normalisation import Normalisation

HTML_WORD = "<img/src=x/onerror=alert(1)>医"


def write_file(path, text, encoding="utf-8", age_seconds=0):
    """Write `text` to `path`, with a modification time `age_seconds` ago, and return `path`."""
    path.write_bytes(text.encode(encoding))
    modification_time = time.time() - age_seconds
    os.utime(path, (modification_time, modification_time))
    return path


def list_verdicts(review):
    """Return the decided verdicts of `review` as sorted lines such as "医生 大夫 accept"."""
    records = [record for record in review.list_records() if record.verdict != "undecided"]
    return sorted(" ".join(filter(None, record[:3])) for record in records)


def read_verdict_lines(path):
    """Return `list_verdicts` of the file at `path`."""
    return list_verdicts(Review(read_review(path), Normalisation()))


def save_verdict(directory, first, second, verdict, **details):
    """Save a verdict in the store of the thesaurus `directory`, and return the result."""
    store = ReviewStore(directory / "review.tsv", Normalisation())
    (result,) = store.save_verdicts([create_record(first, second, verdict, **details)])
    return result


def read_sheet(path):
    """Return the rows of the exported spreadsheet `path` as dictionaries."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_sheet(path, rows, encoding="utf-8-sig", delimiter="\t", age_seconds=0):
    """Save `rows` as a spreadsheet program does, and return `path`."""
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return write_file(path, path.read_bytes().decode(encoding), encoding, age_seconds)
