"""Properties of the entry points that read files, which hold for any bytes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hanvec

from helpers.property_testing import EDGE_CASE_CHARACTERS, PROPERTY_SETTINGS, create_temporary_file

# The first bytes of word2vec text, JSON, CSV, CoNLL-U, gzip and UTF-16.
FORMAT_PREFIXES = [b"", b"2 2\n", b'{"text":', b"text,id\n", b"1\t", b"\x1f\x8b", b"\xff\xfe"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(PROPERTY_SETTINGS, max_examples=150)
@given(
    st.sampled_from(FORMAT_PREFIXES),
    st.binary(max_size=40) | st.text(EDGE_CASE_CHARACTERS + "12.\n", max_size=40).map(str.encode),
)
def test_any_bytes_are_read_or_raise_a_single_line_error(prefix, body):
    for read_file in (hanvec.prepare, hanvec.import_vectors):
        try:
            with create_temporary_file(prefix + body, "input") as path:
                result = read_file(path)
            assert result.info()
        except hanvec.HanvecError as error:
            assert "\n" not in str(error)
