import pytest


@pytest.fixture
def write_gold_file(tmp_path):
    """A function that overwrites one temporary file with `text`, and returns its path."""
    path = tmp_path / "gold"

    def write_text(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return path

    return write_text
