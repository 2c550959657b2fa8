"""The entry point of the `hanvec` program.

Command modules import the rest of the library only when a command runs, so that `--help` does not
load NumPy.
"""

import atexit
import gc
import io
import signal
import sys
import warnings
from contextlib import suppress

import typer

import hanvec
from hanvec.cli.commands.analogy import analogy
from hanvec.cli.commands.char import char
from hanvec.cli.commands.compare import compare
from hanvec.cli.commands.demo import demo
from hanvec.cli.commands.diff import diff
from hanvec.cli.commands.evaluate import evaluate
from hanvec.cli.commands.expand import expand
from hanvec.cli.commands.export import export
from hanvec.cli.commands.import_vectors import import_vectors
from hanvec.cli.commands.info import info
from hanvec.cli.commands.prepare import prepare
from hanvec.cli.commands.review import review
from hanvec.cli.commands.serve import serve
from hanvec.cli.commands.similar import similar
from hanvec.cli.commands.similarity import similarity
from hanvec.cli.commands.terms import terms
from hanvec.cli.commands.thesaurus import thesaurus
from hanvec.cli.commands.train import train
from hanvec.cli.failures import GuardedOutput, describe_failure
from hanvec.cli.output import print_stderr
from hanvec.core.errors import StoreError

# At Python's default, 2,000, collections take a twentieth of the start-up and free almost nothing.
_GC_ALLOCATION_THRESHOLD = 200_000

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# --help lists the commands in this order.
app.command()(demo)
app.command()(prepare)
app.command()(terms)
app.command()(train)
app.command()(thesaurus)
app.command()(similar)
app.command()(similarity)
app.command()(analogy)
app.command()(char)
app.command()(expand)
app.command()(evaluate)
app.command()(compare)
app.command()(review)
app.command()(diff)
app.command()(export)
app.command()(serve)
app.command()(info)
app.command("import")(import_vectors)


@app.callback(invoke_without_command=True)
def _handle_global_options(
    version: bool = typer.Option(False, "--version", help="Show the version."),
) -> None:
    """Train Chinese word vectors and build a thesaurus from your own text."""
    if version:
        print(hanvec.__version__)
        raise typer.Exit


def _print_warning(message: Warning | str, *_args: object, **_kwargs: object) -> None:
    """Replace `warnings.showwarning`, omitting the category and the source location."""
    print_stderr(f"warning: {message}")


def _skip_final_collection() -> None:
    """Spare the interpreter's shutdown from collecting the objects of every imported module."""
    # Triton's bindings would report those objects as leaks.
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    """Run the command in `sys.argv`, and exit.

    A failure of the input or the environment exits with status 1 and a usage error with status 2,
    each after one line on stderr.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = _print_warning
    # SIGTERM raises KeyboardInterrupt, so that it runs the same clean-up code as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)
    atexit.register(_skip_final_collection)
    # Python sets sys.stdout to None if the descriptor is closed.
    sys.stdout = GuardedOutput(sys.stdout or io.StringIO())
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="hanvec", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        print_stderr(f"error: {error.format_message()}")
        status = 2
    except Exception as error:
        if (message := describe_failure(error)) is None:
            raise
        print_stderr(f"error: {message}")
        status = 1
        with suppress(StoreError):
            sys.stdout.flush()
    sys.exit(status)
