"""The manual's links resolve, and it names every option and public Python name."""

import inspect
import re

import pytest

import hanvec

from helpers.manual import CLI_COMMANDS, PAGE_PATHS, REPOSITORY_ROOT, list_options

MARKDOWN_PATHS = sorted({*PAGE_PATHS, *REPOSITORY_ROOT.glob("*.md")})
REFERENCE_TEXT = (REPOSITORY_ROOT / "docs/reference.md").read_text("utf-8")


def list_heading_anchors(markdown):
    """Return the anchor that GitHub generates for each heading of `markdown`."""
    headings = re.findall(r"^#+ (.*)", markdown.lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page_path", MARKDOWN_PATHS, ids=lambda path: path.name)
def test_relative_links_resolve(page_path):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page_path.read_text("utf-8"))
    for relative_path, anchor in links:
        target_path = page_path.parent / (relative_path or page_path.name)
        assert target_path.is_file()
        if anchor:
            assert anchor in list_heading_anchors(target_path.read_text("utf-8"))


@pytest.mark.parametrize("command_name", CLI_COMMANDS)
def test_manual_names_every_option(command_name):
    manual_text = "".join(path.read_text("utf-8") for path in PAGE_PATHS)
    documented_options = {"--output", *re.findall(r"(?<![\w-])--?[a-z][a-z-]*", manual_text)}
    assert f"`{command_name}`" in REFERENCE_TEXT
    assert set(list_options(CLI_COMMANDS[command_name])) <= documented_options


@pytest.mark.parametrize("name", hanvec.__all__)
def test_reference_has_every_public_name_and_only_real_parameters(name):
    assert re.search(rf"`{name}[`(]", REFERENCE_TEXT)
    if inspect.isfunction(function := getattr(hanvec, name)):
        (signature,) = re.findall(rf"^\| `{name}\((.*?)\)`", REFERENCE_TEXT, re.MULTILINE)
        documented_names = set(re.findall(r"(?:^|, )\**(\w+)", signature))
        assert documented_names <= set(inspect.signature(function).parameters)
