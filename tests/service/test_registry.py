"""Source selection and review files in the registry."""

import gzip
import os
import shutil

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError
from hanvec.service.registry import SourceRegistry
from hanvec.synonyms.review.records import create_record

from helpers.reviews import list_verdicts, read_verdict_lines, save_verdict, write_file
from helpers.sample_text import format_workbook


@pytest.fixture
def directory(thesaurus_path, tmp_path):
    return shutil.copytree(thesaurus_path, tmp_path / "thesaurus")


def create_registry(*directories, review_path=None):
    return SourceRegistry({path: hanvec.load(path) for path in directories}, review_path)


def save_through_registry(registry, *arguments):
    registry.get_served_thesaurus(None, "a verdict").save_verdicts([create_record(*arguments)])


def test_review_file_applies_to_every_thesaurus_and_its_directory(model_path, directory, tmp_path):
    review_path = write_file(tmp_path / "mine.tsv", "医生 医院 reject\n")
    other_directory = shutil.copytree(directory, tmp_path / "other")
    registry = create_registry(model_path, directory, other_directory, review_path=review_path)
    assert registry.get_source(None).kind == "model"
    save_through_registry(registry, "医生", "大夫", "accept")
    expected = ["医生 医院 reject", "医生 大夫 accept"]
    assert read_verdict_lines(review_path) == expected
    for path in (directory, other_directory):
        assert list_verdicts(registry.get_source(path.name).review) == expected
        assert list_verdicts(hanvec.load(path).review) == expected


def test_missing_review_file_is_created_by_the_first_verdict(directory, tmp_path):
    registry = create_registry(directory, review_path=tmp_path / "mine.tsv")
    assert not (tmp_path / "mine.tsv").exists()
    save_through_registry(registry, "医生", "医院", "reject")
    assert read_verdict_lines(tmp_path / "mine.tsv") == ["医生 医院 reject"]


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("synonyms.txt", "宾馆,酒店\n".encode()),
        ("review.tsv.gz", gzip.compress("宾馆 酒店 accept\n".encode())),
        ("review.xlsx", format_workbook({"审核": [["词1", "词2", "判定"], ["宾馆", "酒店", 1]]})),
    ],
    ids=["list", "compressed", "workbook"],
)
def test_other_files_are_imported_and_never_written(directory, tmp_path, filename, content):
    review_path = tmp_path / filename
    review_path.write_bytes(content)
    save_through_registry(create_registry(directory, review_path=review_path), "买", "卖", "reject")
    assert review_path.read_bytes() == content
    assert list_verdicts(hanvec.load(directory).review) == ["买 卖 reject", "宾馆 酒店 accept"]


def test_read_only_thesaurus_saves_to_the_review_file(directory, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root ignores file modes
    with pytest.warns(UserWarning, match="read-only, so its export requires --review"):
        registry = create_registry(directory, review_path=tmp_path / "mine.tsv")
    save_through_registry(registry, "买", "卖", "reject")
    assert read_verdict_lines(tmp_path / "mine.tsv") == ["买 卖 reject"]
    assert not (directory / "review.tsv").exists()


def test_served_thesaurus_follows_edits_and_rebuilds(directory, corpus_file):
    registry = create_registry(directory)
    save_verdict(directory, "医生", "医院", "reject")
    assert registry.get_source(None).similarity("医生", "医院") == 0

    write_file(directory / "review.tsv", "医生 医院 rejct\n")
    assert registry.get_source(None).similarity("医生", "医院") == 0
    with pytest.raises(InputError, match="line 1"):
        registry.get_served_thesaurus(None, "the queue").get_thesaurus()

    (directory / "review.tsv").unlink()
    assert registry.get_source(None).similarity("医生", "医院") > 0
    hanvec.thesaurus(corpus_file, directory, method="lin")
    assert registry.get_source(None).settings["method"] == "lin"


def test_review_file_without_a_thesaurus_raises_setting_error(model_path, tmp_path):
    message = r"verdicts\.tsv requires a thesaurus, but none of the served sources \(model\)"
    with pytest.raises(SettingError, match=message):
        create_registry(model_path, review_path=tmp_path / "verdicts.tsv")
