"""The commands and Python examples of the READMEs and docs/ run, a section at a time.

Each section starts in a new copy of the files that helpers/manual_inputs.py generates.
"""

import argparse
import json
import re
import runpy
import shutil
import subprocess
import threading
import tomllib
from contextlib import chdir
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec

import pytest

from hanvec.training.readout import encoders

from helpers.manual import (
    CLI_COMMANDS,
    PAGE_PATHS,
    REPOSITORY_ROOT,
    SERVER_RECIPE_HEADINGS,
    extract_blocks_by_heading,
    extract_code_spans,
    list_options,
    run_commands,
    split_command,
)
from helpers.markers import skip_unless
from helpers.servers import requires_meilisearch, requires_s3

CHINESE_README_PATH = REPOSITORY_ROOT / "README.zh.md"


def check_extras(command):
    project = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (extra_name,) = re.findall(r"^pip install '\.\[(\w+)\]'", command)
    assert extra_name in project["optional-dependencies"]


def check_make_target(command):
    dry_run_command = [*split_command(command), "--dry-run"]
    subprocess.run(dry_run_command, cwd=REPOSITORY_ROOT, check=True, capture_output=True)


def check_shell_syntax(command):
    subprocess.run(["bash", "-n", *split_command(command)], cwd=REPOSITORY_ROOT, check=True)


def parse_hanvec_arguments(command):
    _, command_name, *arguments = split_command(command)
    CLI_COMMANDS[command_name].make_context(command_name, arguments)


class ParserBuiltError(Exception):
    """Ends a script at its call of `parse_args`. The only argument is the parser."""


@cache
def load_script_parser(script_path):
    """Run the script at `script_path` until it parses its arguments, and return its parser."""

    def raise_parser(parser):
        raise ParserBuiltError(parser)

    with (
        pytest.MonkeyPatch.context() as monkeypatch,
        pytest.raises(ParserBuiltError) as error_info,
    ):
        monkeypatch.syspath_prepend(script_path.parent)
        monkeypatch.setattr(argparse.ArgumentParser, "parse_args", raise_parser)
        runpy.run_path(str(script_path), run_name="__main__")
    return error_info.value.args[0]


def parse_script_arguments(command):
    script_name, *arguments = split_command(command.partition("python ")[2])
    load_script_parser(REPOSITORY_ROOT / script_name).parse_args(arguments)


# The commands that cannot run in a test: a pattern, and the check that replaces running them.
STATIC_CHECKS = {
    # It would change the environment. `make install-check` installs the package.
    r"^pip install": check_extras,
    # These install packages, or run this test suite.
    r"^make ": check_make_target,
    r"^\.ci/run": check_shell_syntax,
    # CI has no GPU.
    r"^hanvec .*--device cuda": parse_hanvec_arguments,
    # `auto` would join any cluster that the machine belongs to, and a local cluster per command
    # is too slow. parallel/test_ray_executor.py runs the same jobs on a loopback cluster.
    r"^hanvec .*--ray": parse_hanvec_arguments,
    # The benchmarks need corpora that are not distributed, and take minutes to hours.
    r"\bpython benchmarks/": parse_script_arguments,
    # It would repeat a minute of training. cli/test_commands.py runs it with fewer epochs.
    r"^hanvec demo": parse_hanvec_arguments,
}
# The fixture that a section needs, by a pattern of its code. Its value is None, or shell variables.
FIXTURE_NAMES = {
    r"--prior default": "small_default_prior",
    r"hanvec (compare|evaluate (?!.*--retrieval))": "gold_set_variable",
    r"s3://": "s3_bucket",
    r"/indexes/": "meilisearch_variables",
    r"/_synonyms/|/synonym_sets/": "stub_server_variables",
}
requires_gensim = skip_unless(find_spec("gensim"), "gensim: make conda-packages")
# The marker for a section's optional dependency, by a pattern of its code.
DEPENDENCY_MARKERS = {
    r"--prior": skip_unless(find_spec("sentence_transformers"), "the extra prior"),
    r"--contexts dependency": skip_unless(find_spec("zh_core_web_sm"), "spaCy's Chinese model"),
    r"python benchmarks/|to_gensim": requires_gensim,
    r"s3://": requires_s3,
    r"/indexes/": requires_meilisearch,
}


@pytest.fixture
def small_default_prior(monkeypatch):
    """Limit the default prior's transformer to 50 words, of the 20,000 that take it a minute."""
    static_source, transformer_source = encoders.DEFAULT_SOURCES
    sources = static_source, transformer_source._replace(max_word_count=50)
    monkeypatch.setattr(encoders, "DEFAULT_SOURCES", sources)


@pytest.fixture
def gold_set_variable(gold_directory, monkeypatch):
    monkeypatch.setenv("HANVEC_DATA", str(gold_directory))


@pytest.fixture
def s3_bucket(s3_filesystem, manual_directory, tmp_path, monkeypatch):
    """Create s3://bucket/news on the loopback server of `s3_filesystem`."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    s3_filesystem.mkdir("bucket")
    s3_filesystem.put_file(manual_directory / "news.txt", "bucket/news/1.txt")


@pytest.fixture
def meilisearch_variables(meilisearch):
    return {"URL": str(meilisearch.base_url).rstrip("/")}


class JsonBodyHandler(BaseHTTPRequestHandler):
    """Accepts any PUT of a JSON object. It stands in for Elasticsearch and Typesense."""

    def do_PUT(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200 if all(body.values()) else 400)
        self.end_headers()


@pytest.fixture
def stub_server_variables():
    with HTTPServer(("127.0.0.1", 0), JsonBodyHandler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield {"URL": f"http://127.0.0.1:{server.server_port}", "KEY": "test"}
        server.shutdown()


def list_matching_values(value_by_pattern, text):
    return [value for pattern, value in value_by_pattern.items() if re.search(pattern, text)]


def join_code(blocks):
    return "".join(block.code for block in blocks)


def list_sections():
    """Return a pytest parameter with the code blocks of each section that has any."""
    return [
        pytest.param(
            blocks,
            id=f"{page_path.name}: {heading}",
            marks=list_matching_values(DEPENDENCY_MARKERS, join_code(blocks)),
        )
        for page_path in PAGE_PATHS
        if page_path != CHINESE_README_PATH
        for heading, blocks in extract_blocks_by_heading(page_path).items()
        if not (page_path.name == "search.md" and heading in SERVER_RECIPE_HEADINGS)
    ]


def run_shell_block(block, directory, variables):
    """Run or statically check each command of `block`, and assert that its outputs exist."""
    runnable_commands = []
    for command in block.list_commands():
        if checks := list_matching_values(STATIC_CHECKS, command):
            checks[0](command)
        else:
            runnable_commands.append(command)
    script = "\n".join(runnable_commands)
    assert not re.search(r"(?<!s3)://", script), "a command names a remote host"
    run_commands(runnable_commands, directory, **variables)
    for output_name in re.findall(r" (?:-o|--plot|--fit-weights) (?!s3:)(\S+)", script):
        assert (directory / output_name).exists()


# The generated corpus is too small for the paper's settings.
@pytest.mark.filterwarnings("ignore:the most frequent words have nearly the same vector")
@pytest.mark.parametrize("blocks", list_sections())
def test_section_runs(blocks, manual_directory, request):
    variables, namespace = {}, {}
    for fixture_name in list_matching_values(FIXTURE_NAMES, join_code(blocks)):
        variables |= request.getfixturevalue(fixture_name) or {}
    for block in blocks:
        if block.language == "python":
            with chdir(manual_directory):
                exec(block.code, namespace)
        else:
            assert block.list_commands(), f"no command in a {block.language} block"
            run_shell_block(block, manual_directory, variables)


def test_readme_leads_to_synonyms_and_a_measured_gain(manual_directory):
    """The README's first block exports a known alias, and scores above BM25 on its queries."""
    first_block = extract_blocks_by_heading(REPOSITORY_ROOT / "README.md")["hanvec"][0]
    commands = [command for command in first_block.list_commands() if command.startswith("hanvec ")]
    shutil.rmtree(manual_directory / "thesaurus")
    report = run_commands(commands, manual_directory)[-1]
    assert "牛皮癣 => 牛皮癣, 银屑病" in (manual_directory / "synonyms.txt").read_text("utf-8")
    ndcg_by_system = dict(re.findall(r"^(BM25|expansion) +([\d.]+)", report, re.MULTILINE))
    assert float(ndcg_by_system["expansion"]) > float(ndcg_by_system["BM25"])


def test_chinese_readme_has_the_same_code():
    def list_statements(page_path):
        sections = extract_blocks_by_heading(page_path).values()
        return [re.sub(r" +#.*", "", join_code(blocks)) for blocks in sections]

    assert list_statements(CHINESE_README_PATH) == list_statements(REPOSITORY_ROOT / "README.md")


@requires_gensim
@pytest.mark.parametrize("page_path", PAGE_PATHS, ids=lambda path: path.name)
def test_inline_commands_have_their_options(page_path):
    """Inline commands have placeholders and omit arguments, so only their options are checked."""
    for span in extract_code_spans(page_path):
        if match := re.match(r"(?:python )?(?:benchmarks/)?(\w+\.py) ", span):
            help_text = load_script_parser(REPOSITORY_ROOT / "benchmarks" / match[1]).format_help()
            known_options = re.findall(r"--[\w-]+", help_text)
        elif (name := span.removeprefix("hanvec ").split()[0]) in CLI_COMMANDS:
            known_options = list_options(CLI_COMMANDS[name])
        else:
            assert not span.startswith("hanvec "), span
            continue
        assert set(re.findall(r"--[\w-]+", span)) <= set(known_options), span
