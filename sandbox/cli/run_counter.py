"""Shows how many runs are done: as a bar in a terminal, or else as a line now and then."""

import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from sandbox.cli.prepare import tell

_LINE_SECONDS = 5.0


class RunCounter:
    """``total`` is None for a search, whose length is not known."""

    def __init__(self, total: int | None) -> None:
        console = Console(stderr=True)
        clock = TimeRemainingColumn() if total else TimeElapsedColumn()
        self._bar = Progress(
            *(BarColumn(), TextColumn("{task.description}", markup=False), clock),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            refresh_per_second=4,
        )
        self._task, self._total = self._bar.add_task("Starting", total=total), total
        self._told, self._done = time.monotonic(), 0
        self._remark = ""

    def __enter__(self) -> "RunCounter":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def remark(self, text: str) -> None:
        """Show something beside the count from now on, such as the best so far."""
        self._remark = f"; {text}"

    def advance(self, runs: int) -> None:
        """Count some more."""
        self._done += runs
        of_all = f" of {self._total:,}" if self._total else ""
        text = f"{self._done:,}{of_all} runs{self._remark}"
        self._bar.update(self._task, completed=self._done, description=text)
        if self._bar.disable and time.monotonic() - self._told > _LINE_SECONDS:
            self._told = time.monotonic()
            tell(text)
