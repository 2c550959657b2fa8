"""The parts of characters, from the packaged table and from a user's table."""

import pytest

from hanvec.core.errors import InputError
from hanvec.text.parts import get_character_parts, read_parts_table


@pytest.mark.parametrize(
    ("char", "expected_parts"),
    [("草", "艹早"), ("病", "疒丙"), ("林", "木木"), ("人", "人"), ("湖", "氵古月")],
)
def test_characters_decompose_into_meaningful_components(char, expected_parts):
    assert "".join(get_character_parts(char, "components", {})) == expected_parts


def test_user_table_replaces_the_packaged_table(tmp_path):
    (tmp_path / "table").write_bytes("照 昭 火\r\n经\t丝 巠\r\n".encode("gbk"))
    user_table = read_parts_table(tmp_path / "table")
    part_lists = [get_character_parts(char, "components", user_table) for char in "照經河"]
    assert part_lists == [["昭", "火"], ["丝", "巠"], []]


def test_malformed_table_raises_input_error_with_the_line_number(tmp_path):
    (tmp_path / "table").write_text("照 日 灬\n照片 日\n", "utf-8")
    with pytest.raises(InputError, match="line 2"):
        read_parts_table(tmp_path / "table")
