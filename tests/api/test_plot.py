"""The entry point `plot`, run from the command line."""

from xml.etree import ElementTree

from helpers.cli import run_cli


def test_svg_contains_the_printed_words_as_text(thesaurus_path, tmp_path):
    svg_path = tmp_path / "map.svg"
    result = run_cli("similar", thesaurus_path, "医生", "-n", 5, "--plot", svg_path)
    printed_words = [line.split()[0] for line in result.stdout.splitlines()]
    assert list(ElementTree.parse(svg_path).getroot().itertext()) == printed_words
