"""The `hanvec import` command."""

from typing import Annotated

from typer import Argument, Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_stderr


def import_vectors(
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="word2vec, fastText, JWE or CWE vectors, or an archive of them.",
        ),
    ],
    output: Annotated[str, Option("-o", "--output", help="The output directory for the model.")],
    limit: Annotated[
        int | None, Option(help="The maximum number of rows to import, from the first.")
    ] = None,
    encoding: options.Encoding = None,
    threads: options.ThreadCount = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Convert a file of pretrained vectors to a model."""
    from hanvec.cli.progress import ConsoleProgress

    with ConsoleProgress() as progress:
        model = hanvec.import_vectors(
            file, output, limit=limit, encoding=encoding, threads=threads, progress=progress
        )
    print_stderr(f"saved {output}: {len(model):,} words of {model.vector_size} dimensions")
    if as_json:
        print_json(model.info())
