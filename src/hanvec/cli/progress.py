"""Progress reporting on stderr: plain lines, and a live progress bar if stderr is a terminal."""

import logging
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, ProgressColumn, Task, TimeRemainingColumn
from rich.progress import Progress as RichProgress
from rich.text import Text

from hanvec.cli.output import format_count
from hanvec.core.progress import Epoch, Outline, Progress


class _ThroughputColumn(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(f"{task.speed / 1e6:.2f}M tokens/s" if task.speed else "")


class _DeduplicatingLogHandler(logging.Handler):
    """Prints each distinct message once. The compilation notice is logged for every kernel."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console
        self._printed_messages: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._printed_messages:
            self._printed_messages.add(message)
            self._console.print(message)


class ConsoleProgress(Progress):
    """Prints progress events and the library's log messages. Use it as a context manager."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._progress_bar = RichProgress(
            "{task.description}",
            BarColumn(),
            _ThroughputColumn(),
            TimeRemainingColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._task_id = self._progress_bar.add_task("reading", total=None)
        self._outline: Outline | None = None
        self._logger = logging.getLogger("hanvec")
        self._log_handler = _DeduplicatingLogHandler(self._console)

    def __enter__(self) -> Self:
        self._logger.setLevel(logging.INFO)
        self._logger.addHandler(self._log_handler)
        self._progress_bar.start()
        return self

    def __exit__(self, *_exception_info: object) -> None:
        self._logger.removeHandler(self._log_handler)
        if not self._progress_bar.disable:
            self._progress_bar.stop()

    def read(self, tokens: int) -> None:
        self._progress_bar.advance(self._task_id, tokens)

    def began(self, step: str, total: int | None = None) -> None:
        self._console.print(step)
        self._progress_bar.remove_task(self._task_id)
        self._task_id = self._progress_bar.add_task("", total=total)

    def advanced(self, tokens: int) -> None:
        self._progress_bar.advance(self._task_id, tokens)

    def outlined(self, outline: Outline) -> None:
        self._outline = outline
        hardware = outline.gpu or format_count(outline.threads, "thread")
        if outline.workers:
            hardware = f"{format_count(outline.workers, 'worker')} of {hardware}"
        self._console.print(
            f"input       {' and '.join(outline.forms)} text, {outline.tokens:,} tokens kept\n"
            f"vocabulary  {outline.words:,} words, {outline.characters:,} characters, "
            f"{outline.components:,} components\n"
            f"training    {outline.model}, {format_count(outline.epochs, 'epoch')}, "
            f"{hardware}, about {outline.memory_bytes / 1e6:,.0f} MB of memory"
        )
        total_token_count = outline.tokens * outline.epochs
        self._progress_bar.reset(self._task_id, total=total_token_count, description="training")

    def resumed(self, tokens: int) -> None:
        assert self._outline
        completed_fraction = tokens / self._outline.tokens / self._outline.epochs
        self._console.print(f"resuming    from a checkpoint at {completed_fraction:.0%}")
        self._progress_bar.reset(self._task_id, completed=tokens)

    def trained(self, tokens: int) -> None:
        self._progress_bar.advance(self._task_id, tokens)

    def finished(self, epoch: Epoch) -> None:
        assert self._outline
        epoch_count = self._outline.epochs
        status = f"epoch {epoch.number}/{epoch_count}  loss {epoch.loss:.4f}"
        description = "finishing" if epoch.number == epoch_count else status
        self._progress_bar.update(self._task_id, description=description)
        self._console.print(f"{status}  {self._outline.tokens / epoch.seconds / 1e6:.2f}M tokens/s")
