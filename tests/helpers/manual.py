"""Extracting the code blocks of the manual, and running their commands."""

import io
import logging
import os
import re
import shlex
import subprocess
from contextlib import ExitStack, chdir, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import typer

from hanvec.cli.app import app

from helpers.cli import run_server

REPOSITORY_ROOT = Path(__file__).parents[2]
PAGE_PATHS = sorted([*REPOSITORY_ROOT.glob("README*.md"), *REPOSITORY_ROOT.glob("docs/*.md")])
CLI_COMMANDS = typer.main.get_command(app).commands

_CODE_BLOCK_PATTERN = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_HEADING_PATTERN = re.compile(r"^#+ (.*)", re.MULTILINE)
_DEFAULT_SERVER_ADDRESS = "localhost:8000"
_SHELL_PREAMBLE = """curl() { command curl --silent --noproxy '*' --fail-with-body "$@"; }\n"""

SERVER_RECIPE_HEADINGS = ("Elasticsearch and OpenSearch", "Solr", "Weighted rules")
"""The sections of search.md that test_search_recipes.py runs, and test_manual.py omits."""


class CodeBlock(NamedTuple):
    language: str
    code: str

    def list_commands(self):
        """Return the shell commands. In a `console` block, only those lines have a prompt."""
        if self.language == "console":
            return re.findall(r"^\$ (.*)", self.code, re.MULTILINE)
        return self.code.splitlines() if self.language == "sh" else []


def extract_blocks_by_heading(page_path):
    """Return the code blocks of each section of the page. A block without a language is data."""
    markdown = page_path.read_text("utf-8")
    blocks_by_heading, heading, offset = {}, None, 0
    for match in _CODE_BLOCK_PATTERN.finditer(markdown):
        heading = [heading, *_HEADING_PATTERN.findall(markdown[offset : match.start()])][-1]
        offset = match.end()
        if match[1]:
            blocks_by_heading.setdefault(heading, []).append(CodeBlock(*match.groups()))
    return blocks_by_heading


def extract_code_spans(page_path):
    """Return the inline code of the page, with each run of whitespace replaced by a space."""
    prose = _CODE_BLOCK_PATTERN.sub("", page_path.read_text("utf-8"))
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]


def list_options(command):
    """Return every spelling of each option of `command`, a value of CLI_COMMANDS."""
    names = [name for item in command.params for name in (*item.opts, *item.secondary_opts)]
    return [name for name in names if name.startswith("-")]


def split_command(command):
    """Return the words of the shell `command`, without its comment."""
    return shlex.split(command, comments=True)


def _run_in_process(arguments):
    """Run hanvec with `arguments` in this process, which saves its start-up, and return stdout."""
    logger = logging.getLogger("hanvec")
    original_level = logger.level  # ConsoleProgress changes it
    try:
        with redirect_stdout(io.StringIO()) as stdout:
            assert not app(arguments, prog_name="hanvec", standalone_mode=False)
    finally:
        logger.setLevel(original_level)
    return stdout.getvalue()


def _run_in_shell(command, variables):
    """Run `command` in bash with only PATH and `variables` set, and return its stdout."""
    result = subprocess.run(
        ["bash", "--norc", "-euc", _SHELL_PREAMBLE + command],
        env={"PATH": os.environ["PATH"]} | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def run_commands(commands, directory, **variables):
    """Run the shell `commands` in `directory`, assert that each succeeds, and return their stdouts.

    `hanvec serve` runs on a free port until the last command ends. curl may address only that
    server, or the shell variable URL in `variables`, and fails on any HTTP error.
    """
    outputs = []
    with chdir(directory), ExitStack() as exit_stack:
        for command in commands:
            match split_command(command):
                case ["hanvec", "serve", *arguments]:
                    variables["URL"] = exit_stack.enter_context(run_server(*arguments)).rstrip("/")
                    outputs.append("")
                case ["hanvec", *arguments]:
                    outputs.append(_run_in_process(arguments))
                case [program, *_]:
                    assert program in ("cp", "curl", "echo"), f"unsupported program in: {command}"
                    script = command.replace(_DEFAULT_SERVER_ADDRESS, "$URL")
                    assert program != "curl" or "$URL" in script, f"no $URL in: {command}"
                    outputs.append(_run_in_shell(script, variables))
    return outputs
