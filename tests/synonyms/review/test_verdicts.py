"""Review files, and their effect on a thesaurus."""

import pickle
import shutil

import pytest

import hanvec
from hanvec.core.errors import InputError
from hanvec.storage.arrays import pack_strings
from hanvec.storage.reader import Artifact
from hanvec.storage.writer import lock_output_directory

from helpers.reviews import list_verdicts, read_verdict_lines, save_verdict, write_file


@pytest.fixture
def write_review(tmp_path):
    def write_file(text, encoding="utf-8"):
        path = tmp_path / "review.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write_file


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("医生 医院 reject\n医生 大夫 accept\n", "utf-8"),
        ("word1,word2,verdict\r\n医院,医生,No\r\n大夫,醫生,yes\r\n,,\r\n", "utf-8-sig"),
        ("医生\t医院\t接受\n医生\t医院\t拒绝\t不是同义词\n医生\t大夫\t1", "gb18030"),
    ],
)
def test_verdicts_override_scores_symmetrically(thesaurus_path, write_review, text, encoding):
    thesaurus = hanvec.load(thesaurus_path, review=write_review(text, encoding))
    neighbours = [word for word, _ in thesaurus.most_similar("医生", 50)]
    assert neighbours[0] == "大夫" and "医院" not in neighbours
    assert "医生" not in dict(thesaurus.most_similar("医院", 50))
    assert thesaurus.most_similar("大夫") == [("医生", 1.0)]
    assert thesaurus.similarities([("医院", "医生"), ("医生", "大夫")]) == [0, 1]


def test_review_passed_at_build_time_is_stored(corpus_file, write_review, tmp_path):
    output = tmp_path / "thesaurus"
    hanvec.thesaurus(corpus_file, output, method="lin", review=write_review("医生 银行 accept"))
    assert hanvec.load(output).most_similar("银行")[0] == ("医生", 1.0)


def test_unknown_verdict_raises_input_error(thesaurus_path, write_review):
    with pytest.raises(InputError, match="line 2: expected two words and then accept or reject"):
        hanvec.load(thesaurus_path, review=write_review("医生 大夫 accept\n医生 护士 maybe\n"))


def test_one_way_verdict_applies_in_one_direction(thesaurus_path, write_review):
    thesaurus = hanvec.load(thesaurus_path, review=write_review("医生 护士 one-way\n"))
    assert thesaurus.most_similar("医生")[0].word == "护士"
    assert "医生" not in dict(thesaurus.most_similar("护士", 50))
    assert thesaurus.review.list_rejected("护士") == ["医生"]


def test_verdicts_survive_rebuilds_copies_and_pickling(corpus_file, write_review, tmp_path):
    output = tmp_path / "thesaurus"
    hanvec.thesaurus(corpus_file, output, method="lin", review=write_review("医生 银行 accept"))
    save_verdict(output, "医生", "护士", "reject", author="李")
    rebuilt = hanvec.thesaurus(corpus_file, output, method="lin")
    pickle.loads(pickle.dumps(rebuilt)).save(tmp_path / "copy")
    updated = hanvec.thesaurus(corpus_file, method="lin", previous=output)
    for thesaurus in (rebuilt, hanvec.load(tmp_path / "copy"), updated):
        assert list_verdicts(thesaurus.review) == ["医生 护士 reject", "医生 银行 accept"]
        assert thesaurus.review.get_record("护士", "医生").author == "李"


def test_rebuild_keeps_the_verdicts_that_an_earlier_release_stored(
    corpus_file, thesaurus_path, tmp_path
):
    artifact = hanvec.load(thesaurus_path).artifact
    arrays = artifact.arrays | {"review": pack_strings(["医生 银行 accept", "买 卖 accept"])}
    with lock_output_directory(tmp_path, "thesaurus") as writer:
        writer.write(Artifact(artifact.metadata, arrays))
    write_file(tmp_path / "review.tsv", "买 卖 reject\n")
    hanvec.thesaurus(corpus_file, tmp_path, method="lin")
    assert read_verdict_lines(tmp_path / "review.tsv") == ["买 卖 reject", "医生 银行 accept"]


def test_malformed_review_stops_a_rebuild_before_it_starts(thesaurus_path, tmp_path):
    output = shutil.copytree(thesaurus_path, tmp_path / "thesaurus")
    write_file(output / "review.tsv", "买 卖 rejct\n")
    with pytest.raises(InputError, match=r"review\.tsv, line 1"):
        hanvec.thesaurus(tmp_path / "missing.txt", output, method="lin")
