"""Measure the CPU time of `prepare` on one text in each layout, and compare the corpora.

python benchmarks/layouts.py TEXT
"""

import csv
import io
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import hanvec


def iter_layouts(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yield a filename and the content of `lines` in each layout."""
    yield "plain.txt", "\n".join(lines)
    buffer = io.StringIO()
    csv.writer(buffer).writerows([("id", "text"), *enumerate(lines)])
    yield "table.csv", buffer.getvalue()
    records = [{"id": index, "text": line} for index, line in enumerate(lines)]
    yield "lines.jsonl", "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    yield "document.json", json.dumps({"data": records}, ensure_ascii=False)
    yield "records.dat", "".join(f"<doc><content>{line}</content></doc>\n" for line in lines)


def main() -> None:
    lines = Path(sys.argv[1]).read_text("utf-8").split("\n")
    hanvec.prepare(lines[:100], discover_terms=False)  # loads the segmenter
    with tempfile.TemporaryDirectory() as directory:
        for filename, content in iter_layouts(lines):
            path = Path(directory, filename)
            path.write_text(content, "utf-8", newline="")
            start_seconds = time.process_time()
            corpus = hanvec.prepare(path, threads=1, discover_terms=False)
            seconds = time.process_time() - start_seconds
            print(f"{filename:14} {seconds:5.2f} s  {corpus.fingerprint[:12]}")


if __name__ == "__main__":
    main()
