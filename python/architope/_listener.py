"""Shows the library's progress, and turns its notes into warnings."""

import os
import sys
import time
import warnings
from typing import Any, Self

from ._errors import ArchitopeWarning

QUIET_SECONDS = 1.0  # A call that ends sooner shows nothing.


class Listener:
    def __init__(self, verbose: bool | None = False) -> None:
        self.notes: list[str] = []
        self._verbose = verbose
        self._start = time.monotonic()
        self._display: Any = None
        self._shown = ""

    def progress(self, stage: str, share: float) -> None:
        seconds = time.monotonic() - self._start
        wanted = in_notebook() or sys.stderr.isatty() if self._verbose is None else self._verbose
        if wanted and (seconds > QUIET_SECONDS or self._verbose):
            self._show(f"{stage}: {share:.0%}, {seconds:.0f} s so far")

    def _show(self, text: str) -> None:
        if text == self._shown:
            return
        if in_notebook():
            from IPython.display import Pretty, display

            self._display = self._display or display(Pretty(text), display_id=True)
            self._display.update(Pretty(text))
        else:
            print(
                f"\r{text:{len(self._shown)}}",
                end="" if text else "\r",
                file=sys.stderr,
                flush=True,
            )
        self._shown = text

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._show("")
        for note in self.notes:
            warn(note.removeprefix("Warning: "))


def warn(text: str) -> None:
    """At the user's own line."""
    package = (os.path.dirname(__file__),)
    warnings.warn(text, ArchitopeWarning, stacklevel=2, skip_file_prefixes=package)


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
