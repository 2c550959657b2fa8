"""The `hanvec info` command."""

from typing import Annotated

from typer import Argument

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_info


def info(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A model, thesaurus or prepared corpus.")
    ],
    as_json: options.JsonFlag = False,
) -> None:
    """Verify a stored directory, and show its metadata."""
    print_info(hanvec.info(source), as_json)
