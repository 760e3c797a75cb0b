"""Signals and standard output, for the commands that write results."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def cleaning_up_when_stopped() -> Iterator[None]:
    """Make SIGTERM and SIGHUP unwind the stack, as Ctrl-C does, so that no work is left behind."""
    stops = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    fatal = [each for each in stops if signal.getsignal(each) is signal.SIG_DFL]  # not under nohup
    for each in fatal:
        signal.signal(each, lambda number, _frame: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def require_standard_output() -> None:
    if sys.stdout is None:
        raise click.ClickException("Standard output is closed, so the results have nowhere to go")
