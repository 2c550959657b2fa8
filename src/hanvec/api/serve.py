"""The entry point that runs the HTTP service."""

import socket
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from hanvec.api.load import load
from hanvec.core.dependencies import format_install_hint
from hanvec.core.errors import SettingError
from hanvec.core.paths import PathLike
from hanvec.core.validation import check_range
from hanvec.formats.solr import render_default_solr
from hanvec.formats.tsv import render_tsv
from hanvec.service.registry import SourceRegistry, get_source_name
from hanvec.synonyms.selection import SynonymRule
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import SimilaritySource


def _load_sources(paths: Sequence[PathLike]) -> dict[Path, SimilaritySource]:
    """Load the source at each of `paths`, after checking that their names are unique."""
    if not paths:
        raise SettingError("sources is empty; pass the directory of a model or a thesaurus")
    names = [get_source_name(Path(path)) for path in paths]
    for name in names:
        if names.count(name) > 1:
            raise SettingError(
                f"sources must have different directory names, but {names.count(name)} are named "
                f"{name!r}"
            )
    return {Path(path): load(path) for path in paths}


def _render_export(thesaurus: Thesaurus, rules: list[SynonymRule], format: str) -> bytes:
    """Return `rules` as a file of `format`: "solr" or "tsv"."""
    if format == "solr":
        return render_default_solr(thesaurus, rules).encode()
    return render_tsv(rules, thesaurus.review, thesaurus)[0].encode()


def _create_listener(host: str, port: int, family: socket.AddressFamily) -> socket.socket:
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        # `create_server` appends the address in parentheses; the message below already names it.
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise SettingError(f"cannot listen on {host}, port {port}: {cause}") from error


def serve(
    *sources: PathLike,
    port: int = 8000,
    host: str = "127.0.0.1",
    allow_hosts: Iterable[str] = (),
    review: PathLike | None = None,
    weights: PathLike | None = None,
    ready: Callable[[str], object] | None = None,
) -> None:
    """Serve stored models and thesauri over HTTP, with the explorer, until Ctrl-C.

    Args:
        *sources: Local directories of models and thesauri. A request selects one by the name of
            its directory, so the names must be unique.
        port: The TCP port; 0 for any free port.
        host: The address to listen on. The service has no authentication.
        allow_hosts: Host names to accept in the Host header, in addition to `host`, "localhost",
            the name of this machine and IP addresses.
        review: A file whose verdicts are added to the review.tsv of every thesaurus, and which
            receives a copy of each new verdict. A list of synonyms or a workbook is only read.
        weights: A file of query expansion weights for /api/expand; None for the packaged weights.
        ready: A callback that receives the base URL once the sources are loaded.

    Raises:
        SettingError: If the `serve` extra is not installed, `host` and `port` cannot be bound,
            `sources` is empty or has duplicate names, or `review` is given without a thesaurus.
        StoreError: If a source cannot be loaded.
        InputError: If a review file or `weights` is malformed.
    """
    try:
        import uvicorn

        from hanvec.service.app import create_app
    except ImportError as error:
        raise SettingError(
            f"serve requires FastAPI and Uvicorn; {format_install_hint('serve')}"
        ) from error
    check_range("port", port, 0, 65535)
    is_ipv6 = ":" in host
    listener = _create_listener(host, port, socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        registry = SourceRegistry(_load_sources(sources), review, weights)
        app = create_app(registry, [host, *allow_hosts], _render_export)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5)
        server = uvicorn.Server(config)
        # Otherwise a signal that follows `ready` could interrupt the creation of the event loop.
        with server.capture_signals():
            if ready:
                url_host = f"[{host}]" if is_ipv6 else host
                bound_port = listener.getsockname()[1]
                ready(f"http://{url_host}:{bound_port}")
            server.run([listener])
