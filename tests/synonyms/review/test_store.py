"""The verdict store: conflicts, concurrent writers, interrupted writes and edits by hand."""

import errno
import os
import random
import subprocess
import sys

import pytest

from hanvec.core.errors import InputError, StoreError
from hanvec.synonyms.review.files import read_review
from hanvec.synonyms.review.records import create_record
from hanvec.synonyms.review.store import ReviewStore
from hanvec.synonyms.review.tables import VerdictTable
from hanvec.text.normalisation import Normalisation

from helpers.reviews import list_verdicts, read_verdict_lines, write_file

WRITER_SCRIPT = """
import itertools, pathlib, sys
from hanvec.synonyms.review.store import ReviewStore
from hanvec.synonyms.review.records import create_record
from hanvec.text.normalisation import Normalisation
store = ReviewStore(pathlib.Path(sys.argv[1]), Normalisation())
for index in itertools.count():
    store.save_verdicts([create_record(sys.argv[2], f"w{index}", "accept")])
    print(f"{sys.argv[2]} w{index} accept", flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "review.tsv"


def open_store(path):
    return ReviewStore(path, Normalisation())


def save(store, *arguments, **details):
    (result,) = store.save_verdicts([create_record(*arguments, **details)])
    return result


def test_pair_has_one_verdict_in_any_order_script_case_and_word_class(path):
    store = open_store(path)
    save(store, "電腦/NN", "PC", "accept")
    result = save(store, "pc", "电脑", "reject", author="李", note='=见"手册"，\n第2页')
    assert open_store(path).read_review().list_records() == [result.record]
    assert (result.record.author, result.record.note) == ("李", '=见"手册"， 第2页')
    with pytest.raises(InputError, match="two different words"):
        save(store, "電腦", "电脑", "accept")


def test_stale_revision_conflicts_instead_of_erasing_a_verdict(path):
    first_store, second_store = open_store(path), open_store(path)
    acceptance = save(first_store, "医生", "护士", "accept", base_revision="").record
    rejection = save(
        second_store, "护士", "医生", "reject", base_revision=acceptance.revision
    ).record
    for verdict, status in [("undecided", "conflict"), ("reject", "unchanged")]:
        result = save(first_store, "医生", "护士", verdict, base_revision=acceptance.revision)
        assert result == (status, rejection)
    assert read_verdict_lines(path) == ["护士 医生 reject"]
    result = save(first_store, "医生", "护士", "undecided", base_revision=rejection.revision)
    assert (result.status, read_verdict_lines(path)) == ("saved", [])


def test_concurrent_writers_that_are_killed_lose_no_acknowledged_verdict(path):
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER_SCRIPT, path, name], stdout=subprocess.PIPE, text=True
        )
        for name in "abc"
    ]
    acknowledged = [process.stdout.readline() for process in processes for _ in range(20)]
    for process in processes:
        process.kill()
        acknowledged += process.communicate()[0].splitlines()
    store = open_store(path)
    assert save(store, "买", "卖", "reject").status == "saved"
    assert set(map(str.strip, acknowledged)) < set(list_verdicts(store.read_review()))


@pytest.mark.filterwarnings("ignore:.*incomplete line")
def test_write_interrupted_at_any_byte_keeps_the_other_verdicts(path):
    store = open_store(path)
    save(store, "医生", "大夫", "accept")
    complete_length = path.stat().st_size
    save(store, "宾馆", "酒店", "reject", author="李")
    content = path.read_bytes()
    for length in range(complete_length, len(content)):
        path.write_bytes(content[:length])
        save(open_store(path), "买", "卖", "reject")
        expected = ["买 卖 reject", "医生 大夫 accept"]
        assert read_verdict_lines(path) in (expected, [*expected, "宾馆 酒店 reject"])


def test_failed_write_leaves_the_file_and_the_state_unchanged(path, monkeypatch):
    store = open_store(path)
    save(store, "医生", "大夫", "accept")
    content = path.read_bytes()

    def fail_fsync(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_fsync)
    with pytest.raises(StoreError, match="No space left"):
        save(store, "买", "卖", "reject")
    assert path.read_bytes() == content
    assert list_verdicts(store.read_review()) == ["医生 大夫 accept"]


def test_malformed_file_blocks_saves_until_it_is_corrected(path):
    store = open_store(write_file(path, "医生 大夫 acept\n"))
    with pytest.raises(InputError, match="line 1"):
        save(store, "买", "卖", "reject")
    assert path.read_text("utf-8") == "医生 大夫 acept\n"
    write_file(path, "医生 大夫 accept")
    save(store, "买", "卖", "reject")
    assert read_verdict_lines(path) == ["买 卖 reject", "医生 大夫 accept"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("header", ["", "序号\t词1\t词2\t判定\n1\t", "词语,同义词,是否接受\r\n"])
def test_save_keeps_the_existing_bytes_and_encoding(path, encoding, header):
    content = write_file(path, f"{header}宾馆\t酒店\t是\n", encoding).read_bytes()
    store = open_store(path)
    for word in ("卖", "𠮷"):
        save(store, "买", word, "reject")
    assert path.read_bytes().startswith(content)
    assert read_verdict_lines(path) == ["买 卖 reject", "买 𠮷 reject", "宾馆 酒店 accept"]


def test_save_parses_only_the_lines_that_another_store_appended(path, monkeypatch):
    stores = open_store(write_file(path, "医生 大夫 accept\n" * 1000)), open_store(path)
    for store in stores:
        store.read_review()
    line_counts = []
    initialise_table = VerdictTable.__init__

    def count_lines(table, text, path):
        line_counts.append(text.count("\n"))
        initialise_table(table, text, path)

    monkeypatch.setattr(VerdictTable, "__init__", count_lines)
    for index in range(4):
        save(stores[index % 2], "买", f"卖{index}", "reject")
    assert line_counts == [1, 1, 1]


def test_long_lived_stores_agree_with_a_fresh_read_after_any_edit(path):
    rng = random.Random(0)
    stores = open_store(path), open_store(path)
    for _ in range(200):
        words = rng.sample(["医生", "大夫", "護士", "CT"], 2)
        verdict = rng.choice(["accept", "reject", "one-way", "undecided"])
        text = path.read_text("utf-8") if path.exists() else ""
        lines = text.splitlines(keepends=True)
        operation = rng.choice(["save"] * 4 + ["append", "delete", "replace"])
        if operation == "save":
            record = save(rng.choice(stores), *words, verdict).record
            assert (record.verdict if record else "undecided") == verdict
        elif operation == "append":
            write_file(path, f"{text}{' '.join(words)} {verdict}\n")
        elif operation == "delete":
            write_file(path, "".join(line for line in lines if rng.random() < 0.7))
        else:
            write_file(path, text.replace("accept", "reject"))
        expected = list_verdicts(open_store(path).read_review())
        assert [list_verdicts(store.read_review()) for store in stores] == [expected] * 2


@pytest.mark.parametrize(
    ("text", "age_seconds", "is_applied"),
    [
        ("医生 护士 accept", 60, False),
        ("医生 护士 accept", -1, True),
        ("医生,护士", -1, False),
        ("医生 护士 0.9 accept", -1, False),
    ],
    ids=["older", "newer", "list", "spreadsheet"],
)
def test_import_overturns_a_rejection_only_with_a_newer_verdict(
    path, tmp_path, text, age_seconds, is_applied
):
    store = open_store(path)
    save(store, "医生", "护士", "reject")
    records = read_review(write_file(tmp_path / "import", text, age_seconds=age_seconds))
    assert len(store.merge_records(records).superseded) == (not is_applied)
    assert open_store(path).read_review().get_verdict("医生", "护士") is is_applied
    assert store.merge_records(records).updates == []
