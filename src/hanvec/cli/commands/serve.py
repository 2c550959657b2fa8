"""The `hanvec serve` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hanvec
from hanvec.cli.commands.expand import WeightsPath
from hanvec.cli.output import print_stderr


def serve(
    sources: Annotated[
        list[Path], Argument(metavar="SOURCE...", help="Model and thesaurus directories.")
    ],
    port: Annotated[int, Option(help="The TCP port; 0 selects a free port.")] = 8000,
    host: Annotated[
        str, Option(help="The address to listen on; 0.0.0.0 gives access to anyone on the network.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(help="An additional name to accept in the Host header; may be repeated."),
    ] = None,
    review: Annotated[
        Path | None,
        Option(
            help="A file of verdicts to import, which also receives a copy of each new verdict."
        ),
    ] = None,
    weights: WeightsPath = None,
) -> None:
    """Serve the HTTP API and the browser-based explorer."""
    hanvec.serve(
        *sources,
        port=port,
        host=host,
        allow_hosts=allow_host or [],
        review=review,
        weights=weights,
        ready=lambda url: print_stderr(f"serving at {url} (press Ctrl-C to stop)"),
    )
