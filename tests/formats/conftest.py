import pytest

import hanvec

from helpers.synonym_files import ALPHANUMERIC_TERMS, SYMBOL_TERMS


@pytest.fixture
def review_path(tmp_path):
    """A review file that accepts each of SYMBOL_TERMS and ALPHANUMERIC_TERMS for 医生."""
    path = tmp_path / "review"
    lines = [f"医生\t{term}\taccept\n" for term in SYMBOL_TERMS + ALPHANUMERIC_TERMS]
    # The reader removes one leading apostrophe from '=a, as a formula escape.
    path.write_text("".join(lines).replace("'", "''"), "utf-8")
    return path


@pytest.fixture
def import_content(tmp_path):
    """A function that writes a string or bytes to a file and calls `import_vectors` on it."""

    def write_and_import_file(content, **options):
        path = tmp_path / "vectors"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return hanvec.import_vectors(path, **options)

    return write_and_import_file
