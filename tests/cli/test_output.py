"""The formatting of tables and counts."""

from hanvec.cli.output import format_count, print_table


def test_table_columns_are_aligned_by_terminal_cell_width(capsys):
    combining_acute = "\N{COMBINING ACUTE ACCENT}"
    print_table([("医生", "1"), ("X光", "2"), (f"e{combining_acute}", "3"), ("a", "")], indent=" ")
    expected_lines = [" 医生  1", " X光   2", f" e{combining_acute}     3", " a"]
    assert capsys.readouterr().out.splitlines() == expected_lines


def test_noun_agrees_with_count():
    assert format_count(1, "entry", "entries") == "1 entry"
    assert format_count(1200, "entry", "entries") == "1,200 entries"
    assert format_count(2, "epoch") == "2 epochs"
