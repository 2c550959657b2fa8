"""An on-disk cache of compiled kernels, keyed on all the source that a kernel depends on.

Numba validates a cache entry against the kernel's own file only. The machine code also contains
the helpers, intrinsics, constants and NamedTuple layouts that the kernel imports, so here the name
of each cache file includes a digest of the kernel's module and of its transitive hanvec imports.

The digest is not in Numba's source stamp, for two reasons. Numba unpickles a stale index before it
compares the stamp, which fails if an argument's class has been renamed. It also writes the new
index before it overwrites the stale data file, which another process could load in between.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from numba.core.caching import CompileResultCacheImpl, FunctionCache

_IMPORT_ROOT = Path(__file__).parents[2]
# Parsing with `ast` is too slow for start-up. The package uses absolute imports only.
_IMPORT_PATTERN = re.compile(rb"\n *(?:from|import) (hanvec\b[\w.]*)")
_CACHE_FILENAME_PATTERN = re.compile(
    r"(?P<module_name>hanvec[\w.]*)-(?P<digest>[0-9a-f]{16})-.+\.nb[ic]"
)


class _ModuleSummary(NamedTuple):
    source_digest: bytes
    imported_modules: list[str]


@cache
def _summarise_module(module_name: str) -> _ModuleSummary:
    """Hash the source of `module_name` and list its hanvec imports.

    A package stands for all the files in it, since `from package import name` can import any of
    them. A module that does not exist has empty source.
    """
    path = _IMPORT_ROOT / module_name.replace(".", "/")
    try:
        source = Path(f"{path}.py").read_bytes()
    except FileNotFoundError:
        source = b"\n".join(file.read_bytes() for file in sorted(path.rglob("*.py")))
    imported_modules = [name.decode() for name in _IMPORT_PATTERN.findall(b"\n" + source)]
    return _ModuleSummary(hashlib.sha256(source).digest(), imported_modules)


def find_dependencies(module_name: str) -> set[str]:
    """Return `module_name` and the hanvec modules that it imports, directly or indirectly."""
    dependencies: set[str] = set()
    pending_modules = [module_name]
    while pending_modules:
        dependency = pending_modules.pop()
        if dependency not in dependencies:
            dependencies.add(dependency)
            pending_modules += _summarise_module(dependency).imported_modules
    return dependencies


@cache
def _compute_dependency_digest(module_name: str) -> str:
    digest = hashlib.sha256()
    for dependency in sorted(find_dependencies(module_name)):
        digest.update(_summarise_module(dependency).source_digest)
    return digest.hexdigest()[:16]


def _delete_stale_files(cache_directory: Path) -> None:
    """Delete hanvec's files in `cache_directory` that were compiled from other source."""
    for file in cache_directory.iterdir():
        match = _CACHE_FILENAME_PATTERN.fullmatch(file.name)
        if match and match["digest"] != _compute_dependency_digest(match["module_name"]):
            file.unlink(missing_ok=True)


class _KernelCacheImpl(CompileResultCacheImpl):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._module_name = function.__module__
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        digest = _compute_dependency_digest(self._module_name)
        qualified_name = fullname.partition(".")[2]  # `fullname` starts with the file's stem
        return f"{self._module_name}-{digest}-{super().get_filename_base(qualified_name, abiflags)}"


class _KernelCache(FunctionCache):  # type: ignore[misc]
    _impl_class = _KernelCacheImpl

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # The base method first imports Numba's whole library of implementations, which takes longer
        # than loading every kernel. A compiled kernel needs none of it, as it has no runtime calls.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)

    def save_overload(self, signature: Any, compile_result: Any) -> None:
        # A full disk must not fail the run: an unsaved kernel is compiled again in the next
        # process, and a stale file that stays is never loaded.
        with suppress(OSError):
            super().save_overload(signature, compile_result)
            _delete_stale_files(Path(self.cache_path))


def enable_caching(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Attach an on-disk cache to `dispatcher`, which is the result of `numba.njit` for `function`.

    The cache is in the directory that Numba selects, so `NUMBA_CACHE_DIR` applies. If no directory
    is writable, as in a read-only container, or the source files cannot be read, `function` is
    compiled in each process.
    """
    # `Dispatcher.enable_caching` makes the same assignment, but takes no cache class. Numba's only
    # setting for custom caching, NUMBA_CACHE_LOCATOR_CLASSES, applies to the whole process.
    with suppress(RuntimeError, OSError):
        dispatcher._cache = _KernelCache(function)
