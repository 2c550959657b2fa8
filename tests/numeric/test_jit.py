"""The kernel cache, tested on a copy of the package that is modified between processes."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import numba
import pytest

import hanvec
from hanvec.numeric.kernel_cache import find_dependencies

KERNEL_TEMPLATE = """\
from hanvec.numeric.jit import kernel
from {module_name} import {imported_name}

@kernel
def compute_result(argument):
    return {expression}
"""
# Each kernel has one kind of dependency: (module, imported name, returned expression).
KERNELS = {
    "helper": ("hanvec.example.helpers", "add_offset", "add_offset(argument)"),
    "indirect_constant": ("hanvec.example.scaling", "apply_scale", "apply_scale(argument)"),
    "simd": ("hanvec.numeric.simd", "CACHE_LINE_BYTES", "CACHE_LINE_BYTES"),
    "reordered_fields": ("hanvec.example.pairs", "Pair", "argument.first"),
    "renamed_class": ("hanvec.example.aliases", "Point", "argument.x"),
    "unchanged": ("hanvec.core.validation", "MAX_DIM", "MAX_DIM"),
}
DEPENDENCY_SOURCES = {
    "__init__.py": "",
    "helpers.py": (
        "from hanvec.numeric.jit import inlined\n"
        "@inlined\ndef add_offset(value):\n    return value + 1\n"
    ),
    "scaling.py": (
        "from hanvec.example.constants import SCALE\nfrom hanvec.numeric.jit import inlined\n"
        "@inlined\ndef apply_scale(value):\n    return value * SCALE\n"
    ),
    "constants.py": "SCALE = 2\n",
    "pairs.py": "from collections import namedtuple\nPair = namedtuple('Pair', 'first second')\n",
    "aliases.py": (
        "from collections import namedtuple\nOldPoint = Point = namedtuple('OldPoint', 'x')\n"
    ),
}
OTHER_LIBRARY_SOURCE = """\
from numba import njit

@njit(cache=True)
def compute_result(argument):
    return argument
"""
RUNNER_SOURCE = """\
import json, sys
from importlib import import_module
from hanvec.example.aliases import Point
from hanvec.example.pairs import Pair

arguments = {"reordered_fields": Pair(3, 4), "renamed_class": Point(5)}
results, compiled = {}, []
for name in sys.argv[1:]:
    function = import_module(f"hanvec.example.{name}").compute_result
    results[name] = function(arguments.get(name, 10))
    if function.stats.cache_misses:
        compiled.append(name)
print(json.dumps({"results": results, "compiled": compiled}))
"""
INITIAL_RESULTS = {
    "helper": 11,
    "indirect_constant": 20,
    "simd": 64,
    "reordered_fields": 3,
    "renamed_class": 5,
    "unchanged": 4096,
    "other_library": 10,
}


def create_package_copy(package_directory):
    shutil.copytree(
        Path(hanvec.__file__).parent,
        package_directory,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    example_directory = package_directory / "example"
    example_directory.mkdir()
    for filename, source in DEPENDENCY_SOURCES.items():
        (example_directory / filename).write_text(source)
    for name, (module_name, imported_name, expression) in KERNELS.items():
        source = KERNEL_TEMPLATE.format(
            module_name=module_name, imported_name=imported_name, expression=expression
        )
        (example_directory / f"{name}.py").write_text(source)
    # This uses Numba directly, and shares a cache directory with the kernels.
    (example_directory / "other_library.py").write_text(OTHER_LIBRARY_SOURCE)


def run_kernels(package_directory):
    """Call each kernel in a new process, and report the results and the cache directory's files."""
    environment = os.environ | {"PYTHONPATH": str(package_directory.parent)}
    environment.pop("NUMBA_CACHE_DIR", None)
    # -B: Python's own cache would miss an edit that keeps a file's size and second of modification.
    command = [sys.executable, "-B", "-c", RUNNER_SOURCE, *INITIAL_RESULTS]
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    cache_filenames = set(os.listdir(package_directory / "example/__pycache__"))
    return json.loads(process.stdout) | {"cache_filenames": cache_filenames}


def replace_source(path, old_text, new_text):
    """Edit the file at `path` without changing its size or its modification time."""
    status = path.stat()
    source = path.read_text("utf-8")
    assert old_text in source and len(new_text) == len(old_text)
    path.write_text(source.replace(old_text, new_text), "utf-8")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Reports of three processes. Only dependencies, never a kernel's own file, are modified."""
    package_directory = tmp_path_factory.mktemp("site-packages") / "hanvec"
    create_package_copy(package_directory)
    reports = {"initial": run_kernels(package_directory)}
    reports["repeated"] = run_kernels(package_directory)
    for relative_path, old_text, new_text in [
        ("example/helpers.py", "value + 1", "value + 2"),
        ("example/constants.py", "SCALE = 2", "SCALE = 3"),
        ("example/pairs.py", "first second", "second first"),
        ("example/aliases.py", "OldPoint", "NewPoint"),
        ("numeric/simd.py", "CACHE_LINE_BYTES = 64", "CACHE_LINE_BYTES = 32"),
    ]:
        replace_source(package_directory / relative_path, old_text, new_text)
    reports["modified"] = run_kernels(package_directory)
    return reports


def test_unchanged_source_is_not_recompiled(runs):
    assert runs["initial"]["compiled"] == list(INITIAL_RESULTS)
    assert runs["repeated"]["compiled"] == []
    assert runs["initial"]["results"] == runs["repeated"]["results"] == INITIAL_RESULTS


def test_modified_dependencies_change_the_results(runs):
    changed_results = {"helper": 12, "indirect_constant": 30, "simd": 32, "reordered_fields": 4}
    assert runs["modified"]["results"] == INITIAL_RESULTS | changed_results


def test_only_kernels_with_a_modified_dependency_are_recompiled(runs):
    assert set(runs["modified"]["compiled"]) == set(KERNELS) - {"unchanged"}


def test_stale_cache_files_are_deleted(runs):
    assert len(runs["modified"]["cache_filenames"]) == len(runs["initial"]["cache_filenames"])


def test_other_libraries_keep_their_default_cache_files(runs):
    filenames = {
        filename
        for filename in runs["initial"]["cache_filenames"]
        if filename.startswith("other_library.compute_result-")
    }
    assert len(filenames) == 2  # the index and the machine code
    assert filenames <= runs["modified"]["cache_filenames"]


def test_kernel_runs_uncached_without_a_writable_directory(tmp_path, monkeypatch):
    # A regular file in place of each directory fails for root too, unlike a permission bit.
    regular_file = tmp_path / "__pycache__"
    regular_file.touch()
    monkeypatch.setenv("HOME", str(regular_file))
    monkeypatch.setenv("XDG_CACHE_HOME", str(regular_file))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    module_path = tmp_path / "example.py"
    module_path.write_text(
        KERNEL_TEMPLATE.format(module_name="math", imported_name="pi", expression="argument + 1")
    )
    function = runpy.run_path(str(module_path), run_name="example")["compute_result"]
    assert function.stats.cache_path is None
    assert function(1) == 2


def test_dependency_scan_matches_the_parsed_import_graph():
    graph = grimp.build_graph("hanvec", cache_dir=None)
    kernel_modules = graph.find_modules_that_directly_import("hanvec.numeric.jit")
    assert kernel_modules
    for module_name in kernel_modules:
        assert find_dependencies(module_name) == {
            module_name,
            *graph.find_upstream_modules(module_name),
        }
