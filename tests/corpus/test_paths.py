"""Directories with stray files, and Python values that are not a corpus."""

import pytest

import hanvec
from hanvec.core.errors import InputError

from helpers.sample_text import RAW_LINES, RAW_TEXT

BINARY_CONTENT = bytes(range(256)) * 4
PDF_CONTENT = b"%PDF-1.4\n" + BINARY_CONTENT


def write_files(directory, content_by_name):
    for name, content in content_by_name.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_stray_files_are_skipped_and_named(tmp_path, caplog, encoding):
    write_files(
        tmp_path,
        {
            "a.txt": RAW_TEXT.encode(),
            "b/c": RAW_TEXT.encode(),
            "Thumbs.db": BINARY_CONTENT,
            "desktop.ini": "[图标]".encode("utf-16"),
            ".hidden": b"x",
            "b/logo.svg": b"<svg></svg>",
            "b/index.bin": BINARY_CONTENT,
            "paper.pdf": PDF_CONTENT,
        },
    )
    (tmp_path / "b/parent").symlink_to(tmp_path)
    (tmp_path / "broken").symlink_to("missing")
    with pytest.warns(UserWarning) as recorded_warnings, caplog.at_level("INFO", "hanvec"):
        corpus = hanvec.prepare(tmp_path, tmp_path / "output", encoding=encoding)
    assert corpus.fingerprint == hanvec.prepare(RAW_LINES * 2).fingerprint
    messages = caplog.text + "".join(str(warning.message) for warning in recorded_warnings)
    for name in "Thumbs.db desktop.ini .hidden logo.svg index.bin paper.pdf broken".split():
        assert name in messages
    assert sum(hanvec.info(tmp_path / "output")["skipped"].values()) == 7


def test_directory_of_mostly_documents_raises_input_error(tmp_path):
    write_files(tmp_path, {"a.pdf": PDF_CONTENT, "b.pdf": PDF_CONTENT, "c": RAW_TEXT.encode()})
    with pytest.raises(InputError, match=r"most files .* cannot be read.*a\.pdf"):
        hanvec.prepare(tmp_path)


@pytest.mark.parametrize(
    "paths",
    [
        ["语料/新闻", "语料/平论"],
        ["语料/新问", "语料/评论"],
        ["语料/新问", "语料/平论"],
        ["预料/新闻", "预料/评论"],
        ["语料", "博客"],
        ["./博客"],
    ],
)
@pytest.mark.parametrize("container", [list, iter])
def test_mistyped_path_is_not_read_as_a_sentence(tmp_path, monkeypatch, paths, container):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"语料/新闻/a": RAW_TEXT.encode(), "语料/评论/a": RAW_TEXT.encode()})
    with pytest.raises(InputError, match="does not exist"):
        hanvec.prepare(container(paths))


def test_sentence_that_names_a_file_is_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "医生").touch()
    assert "医生" in hanvec.prepare(["医生", ".", *RAW_LINES]).tokens


@pytest.mark.parametrize(
    "value", [[{"正文": RAW_TEXT}], {"正文": RAW_LINES}, RAW_TEXT.encode(), [RAW_TEXT, None], 5]
)
def test_value_that_is_not_text_raises_input_error(value):
    with pytest.raises(InputError, match="must be"):
        hanvec.prepare(value)
