"""A word map as SVG. Labels are text elements, so only the viewer needs a Chinese font."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from hanvec.storage.writer import write_atomically
from hanvec.vectors.word_map import WordMap

_FONT_FAMILY = "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_QUERY_COLOUR = "#b3261e"
_NEIGHBOUR_COLOUR = "#1c1b1a"


def _remove_invalid_xml_characters(text: str) -> str:
    return "".join(char for char in text if char >= " " and char not in "\ufffe\uffff")


def write_svg(path: Path, word_map: WordMap) -> None:
    """Write `word_map` to `path` atomically; raise StoreError if it cannot be written."""
    size_attributes = {"width": str(word_map.width), "height": str(word_map.height)}
    font_attributes = {"font-family": _FONT_FAMILY, "text-anchor": "middle"}
    svg = Element("svg", size_attributes | font_attributes, xmlns="http://www.w3.org/2000/svg")
    svg.set("viewBox", f"0 0 {word_map.width} {word_map.height}")
    SubElement(svg, "rect", size_attributes, fill="white")
    for label in word_map.labels:
        label_attributes = {
            "font-size": str(label.size),
            "font-weight": "bold" if label.is_query else "normal",
            "fill": _QUERY_COLOUR if label.is_query else _NEIGHBOUR_COLOUR,
            "opacity": f"{0.55 + 0.45 * label.nearness:.2f}",
            "x": f"{label.x:g}",
            "y": f"{label.y:g}",
            "dy": "0.36em",
        }
        SubElement(svg, "text", label_attributes).text = _remove_invalid_xml_characters(label.text)
    with write_atomically(path) as temporary_path:
        ElementTree(svg).write(temporary_path, "utf-8")
