"""Properties of the file reader that hold for any text."""

from hypothesis import given
from hypothesis import strategies as st

from hanvec.text.reader import read_text

from helpers.property_testing import CHINESE_LINE_LISTS, PROPERTY_SETTINGS, create_temporary_file


@PROPERTY_SETTINGS
@given(
    CHINESE_LINE_LISTS,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.integers(1, 50),
)
def test_text_round_trips_with_any_chunk_size(lines, encoding, chunk_chars):
    with create_temporary_file("\r\n".join(lines * 3).encode(encoding), "input") as path:
        assert "".join(read_text(path, chunk_chars=chunk_chars)) == "\n".join(lines * 3)
