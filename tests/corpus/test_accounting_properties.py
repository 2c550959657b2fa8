"""In every format, each record is either in the corpus or counted with its cause."""

import gzip
import json
import random

import pytest

from hanvec.corpus import inputs
from hanvec.corpus.layouts import json_scanner

from helpers.sample_text import (
    SENTENCES,
    decode_text,
    format_csv,
    format_workbook,
    normalise_lines,
    prepare_file,
)

INVALID_BYTE = "\udcff"
DIGITS = "零一二三四五六七八九"


def insert_invalid_byte(record):
    return record.replace("号", f"号{INVALID_BYTE}", 1)


def format_json_record(text):
    return json.dumps({"id": 1, "text": text}, ensure_ascii=False)


CSV_DEFECTS = [
    insert_invalid_byte,
    lambda record: record.partition(",")[2],
    lambda record: f"{record},多余",
]
JSON_DEFECTS = [
    insert_invalid_byte,
    lambda record: record[:-1],
    lambda record: record[:-2],
    lambda record: record.replace("号", '"号"'),
]
# The file's template, the separator of its records, their format, and their possible defects.
LAYOUT_BY_FILENAME = {
    "raw.txt": ("%s", "\n", str, [insert_invalid_byte]),
    "segmented.txt": ("%s", "\n", " ".join, [insert_invalid_byte]),
    "slashed.txt": ("%s", "\n", "/".join, [insert_invalid_byte]),
    "tagged.txt": ("%s", "\n", lambda text: "/n ".join(text) + "/w", [insert_invalid_byte]),
    "mixed.txt": ("%s", "\n", lambda text: " ".join(text) if "二" in text else text, []),
    "bio.txt": ("%s", "\n", lambda text: "".join(f"{unit} O\n" for unit in text), []),
    "wrapped.txt": ("%s", "\n", lambda text: f"　　{text[:16]}\n{text[16:]}", []),
    "a.conllu": ("%s", "\n", lambda text: f"1\t{text}\t_\t_\tNN\t_\t0\troot\t_\t_\n", []),
    "a.csv": (
        "id,label,text\n%s",
        "\n",
        "1,0,{}".format,
        [*CSV_DEFECTS, lambda record: record.replace("1,0,", '1,0,"')],
    ),
    "quoted.csv": (
        "id,label,text\r\n%s",
        "\r\n",
        '1,0,"{}"'.format,
        [*CSV_DEFECTS, lambda record: record[:-1]],
    ),
    "a.tsv": ("id\ttext\n%s", "\n", "1\t{}".format, [lambda record: record[2:]]),
    "a.jsonl": (
        "%s",
        "\n",
        format_json_record,
        [*JSON_DEFECTS, lambda record: record[1:], lambda record: record.replace("text", "x")],
    ),
    "array.json": ("[%s]", ",", format_json_record, JSON_DEFECTS),
    "indented.json": ("[\n %s\n]", ",\n ", format_json_record, JSON_DEFECTS),
    "object.json": ('{"data": [%s]}', ", ", format_json_record, JSON_DEFECTS),
    "strings.json": ("[%s]", ",\n", '"{}"'.format, [insert_invalid_byte, lambda text: text[:-1]]),
    "a.dat": (
        "%s",
        "\n",
        "<doc><docno>1</docno><content>{}</content></doc>".format,
        [insert_invalid_byte],
    ),
}


def generate_texts(rng):
    """Return distinct sentences."""
    return [
        f"{''.join(DIGITS[int(digit)] for digit in f'{index:03}')}号{rng.choice(SENTENCES)}"
        for index in range(rng.randint(30, 300))
    ]


@pytest.mark.filterwarnings("ignore:skipped")
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("filename", LAYOUT_BY_FILENAME)
def test_each_record_is_read_or_counted(tmp_path, monkeypatch, filename, seed):
    rng = random.Random(seed)
    if seed % 2:
        monkeypatch.setattr(inputs, "CHUNK_CHARS", rng.randint(1000, 3000))
        monkeypatch.setattr(json_scanner, "_MAX_BUFFERED_CONTAINER_CHARS", 4000)
    template, separator, format_record, defects = LAYOUT_BY_FILENAME[filename]
    texts = generate_texts(rng)
    is_bad_flags = [bool(defects) and rng.random() < 0.1 for _ in texts]
    records = [
        rng.choice(defects)(format_record(text)) if is_bad else format_record(text)
        for text, is_bad in zip(texts, is_bad_flags, strict=True)
    ]
    content = (template % separator.join(records)).encode(errors="surrogateescape")
    content = gzip.compress(content) if seed % 3 == 0 else content
    options = {"skip_bad_lines": True, "discover_terms": False, "threads": 1}
    corpus = prepare_file(tmp_path, content, filename, **options)
    valid_texts = [text for text, is_bad in zip(texts, is_bad_flags, strict=True) if not is_bad]
    assert decode_text(corpus) == normalise_lines(valid_texts)
    assert sum(corpus.skipped.values()) == sum(is_bad_flags)


@pytest.mark.filterwarnings("ignore:skipped")
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("filename", ["a.csv", "a.xlsx", "a.jsonl", "a.dat"])
def test_each_field_is_read_or_counted(tmp_path, filename, seed):
    rng = random.Random(seed)
    names = rng.sample(["text", "title", "answer", "note", "author", "tags"], 3)
    rows = [
        [rng.choice([text, text, text[:4], ""]) if name != names[0] else text for name in names]
        for text in generate_texts(rng)
    ]
    records = [dict(zip(names, row, strict=True)) for row in rows]
    content = {
        "a.csv": format_csv([names, *rows]),
        "a.xlsx": format_workbook({"一": [names, *rows]}),
        "a.jsonl": "\n".join(map(json.dumps, records)),
        "a.dat": "".join(
            "<doc>" + "".join(f"<{key}>{text}</{key}>" for key, text in record.items()) + "</doc>\n"
            for record in records
        ),
    }[filename]
    field = rng.choice([None, names[:1], names[:2]])
    corpus = prepare_file(tmp_path, content, filename, field=field, discover_terms=False)
    value_count = sum(bool(cell) for row in rows for cell in row)
    assert len(decode_text(corpus)) + sum(corpus.skipped.values()) == value_count
