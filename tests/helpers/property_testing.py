"""The Hypothesis settings and strategies that property tests share."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st

# The examples are the same on every run.
PROPERTY_SETTINGS = settings(max_examples=60, derandomize=True, deadline=None, database=None)

EDGE_CASE_CHARACTERS = (
    "医生經濟𠮷〇⼈⺠⻓ＧＤ１，。,;\"'\\/_[]{}<>#:e\u0301\u200b\u3000\xa0\x85\u2028 \t"
)
SHORT_TEXTS = st.text(
    st.sampled_from(EDGE_CASE_CHARACTERS) | st.characters(codec="utf-8"), max_size=30
)
CHINESE_LINE_LISTS = st.lists(
    st.text(EDGE_CASE_CHARACTERS, max_size=20).map(
        lambda suffix: "医生在医院里给病人看病" + suffix
    ),
    min_size=1,
)


@contextmanager
def create_temporary_file(content, filename):
    """Yield the path of a file with the bytes `content`.

    `tmp_path` cannot be used, because Hypothesis does not reset fixtures between examples.
    """
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, filename)
        path.write_bytes(content)
        yield path
