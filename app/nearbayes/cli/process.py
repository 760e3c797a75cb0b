"""Signals and standard output, for the commands that write results."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

_SECONDS_BETWEEN_TRIES = 0.1


@contextmanager
def cleaning_up_when_stopped() -> Iterator[None]:
    """Make SIGTERM and SIGHUP unwind the stack, as Ctrl-C does, so that no work is left behind.

    Python drops an exception that is raised in a finalizer or in some imports, so the signal is
    repeated until the command has ended.
    """
    has_ended = threading.Event()

    def stop(number: int, _frame: object) -> None:
        threading.Thread(target=repeat, args=[number], daemon=True).start()
        is_cleaning_up = isinstance(sys.exception(), SystemExit)
        if not is_cleaning_up:
            sys.exit(128 + number)

    def repeat(number: int) -> None:
        if not has_ended.wait(_SECONDS_BETWEEN_TRIES):
            signal.raise_signal(number)

    stops = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    # One that is ignored, as under nohup, stays so.
    fatal = [each for each in stops if signal.getsignal(each) is signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, stop)
    try:
        yield
    finally:
        has_ended.set()
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def require_standard_output() -> None:
    if sys.stdout is None:
        raise click.ClickException("Standard output is closed, so the results have nowhere to go")
