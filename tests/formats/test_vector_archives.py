"""Importing vectors from archives and fastText models, and the advice for other downloads."""

import bz2
import gzip
import io
import pickle
import tarfile
import zipfile

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import InputError

VECTOR_TEXT = "2 2\n医生 1.0 0.5\n护士 0.5 1.0\n".encode()
README = b"These 2 vectors have version 1.0\n"


def build_zip(content_by_name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in content_by_name.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_tar(content_by_name):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in content_by_name.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def import_content(directory, content, **options):
    (directory / "download").write_bytes(content)
    return hanvec.import_vectors(directory / "download", **options)


@pytest.mark.parametrize("build_archive", [build_zip, build_tar])
@pytest.mark.parametrize(
    "content", [VECTOR_TEXT, VECTOR_TEXT[4:], bz2.compress(VECTOR_TEXT)], ids=["header", "", "bz2"]
)
def test_vectors_are_found_among_other_members(tmp_path, build_archive, content):
    members = {
        "about.txt": README,
        "README.txt": b"Spearman 0.61 0.64\n",
        "__MACOSX/._a": VECTOR_TEXT,
        "../词/a.txt": content,
    }
    model = import_content(tmp_path, build_archive(members))
    assert (model.words, model.vectors.tolist()) == (["医生", "护士"], [[1, 0.5], [0.5, 1]])
    assert import_content(tmp_path, build_archive(members), limit=1).words == ["医生"]


def test_several_vector_files_are_never_chosen_from_silently(tmp_path):
    members = {"50d.txt": VECTOR_TEXT, "100d.txt": VECTOR_TEXT}
    with pytest.raises(InputError, match=r"several vector files.*100d\.txt"):
        import_content(tmp_path, build_zip(members))
    with pytest.warns(UserWarning, match=r"only 50d\.txt was imported.*100d\.txt"):
        import_content(tmp_path, build_tar(members))


@pytest.mark.parametrize("build_archive", [build_zip, build_tar])
@pytest.mark.parametrize("fraction", [0.1, 0.6, 0.999])
def test_truncated_archive_raises_input_error(tmp_path, build_archive, fraction):
    text = "".join(f"词{index} 0.{index**3} 1.5\n" for index in range(20_000))
    archive = build_archive({"a.txt": text.encode()})
    with pytest.raises(InputError, match=r"archive|end of data"):
        import_content(tmp_path, archive[: int(fraction * len(archive))])


class FileCreator:
    """An object whose unpickling creates the file at `path`."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_pickle_is_refused_without_being_loaded(tmp_path):
    content = pickle.dumps(FileCreator(tmp_path / "created"))
    for download in (content, gzip.compress(content), build_zip({"w2v.model": content})):
        with pytest.raises(InputError, match=r"gensim.*save_word2vec_format"):
            import_content(tmp_path, download)
    assert not (tmp_path / "created").exists()


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"\x93NUMPY\1\0", "array without its words"),
        (b'\x10\0\0\0\0\0\0\0{"weight":{}}', "--prior"),
        (build_zip({"model/data.pkl": b"\x80\2"}), "--prior"),
        (b"7z\xbc\xaf\x27\x1c", "extract it"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (build_tar({"README": README}), "contains no word2vec or fastText file.*README"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_downloads_get_specific_advice(tmp_path, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        import_content(tmp_path, content)


@pytest.mark.usefixtures("keyed_vectors_class")  # requires gensim
@pytest.mark.parametrize(("min_n", "max_n"), [(1, 3), (3, 6), (3, 0)])
def test_fasttext_model_gives_the_vectors_that_gensim_computes(tmp_path, min_n, max_n):
    from gensim.models.fasttext import FastText, save_facebook_model

    words = ["医生", "的", "𠮷野家", "iPhone", "溃疡性结肠炎", "café"]
    expected = FastText([words], vector_size=7, min_count=1, min_n=min_n, max_n=max_n, bucket=97)
    save_facebook_model(expected, str(tmp_path / "a.bin"))
    content = (tmp_path / "a.bin").read_bytes()
    for download, limit in [(content, None), (gzip.compress(content), 4)]:
        model = import_content(tmp_path, download, limit=limit)
        assert model.words == expected.wv.index_to_key[:limit]
        np.testing.assert_allclose(model.vectors, expected.wv.vectors[:limit], atol=1e-6)
    assert len(import_content(tmp_path, build_zip({"a.bin": content, "a.vec": VECTOR_TEXT}))) == 2
    for length in (50, 120, 300):
        with pytest.raises(InputError, match="truncated or corrupt"):
            import_content(tmp_path, content[:length])
