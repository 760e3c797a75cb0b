"""What predict, evaluate and train share: their options, and reading files by them."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from nearbayes.core.errors import NearbayesError
from nearbayes.files.reading import Reading

if TYPE_CHECKING:
    from nearbayes.core.predictor import Predictor
    from nearbayes.files.labelled import Labelled
    from nearbayes.files.table import Table

F = TypeVar("F", bound=Callable[..., Any])
TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_BAD_ROWS_SHOWN = 10


def _together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _pairs(_context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter(f"Write it as {option.metavar}")
    return dict(pair.split("=", 1) for pair in given)


model_name = click.argument("name", type=click.Choice(["cancer", "sms"]))
model_options = _together(
    click.option(
        "--models",
        metavar="DIR",
        envvar="NEARBAYES_MODELS",
        help="The folder that holds cancer/, sms/ or both.",
    ),
    click.option("--threshold", type=float, help="From 0 to 1, in place of the model's own."),
)
table_options = _together(
    click.option(
        "--column",
        "columns",
        metavar="FIELD=COLUMN",
        multiple=True,
        callback=_pairs,
        help="The name or number of the column for text, label, id or a score; "
        "scores=A,B,... gives all nine.",
    ),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet to read."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--lines", is_flag=True, help="Take every line as one message."),
)
label_option = click.option(
    "--label",
    "labels",
    metavar="VALUE=MEANING",
    multiple=True,
    callback=_pairs,
    help="What one of your labels means, such as ads=promotion.",
)


def reading_of(name: str, columns: dict[str, str], **options: Any) -> Reading:
    from nearbayes.files.names import INPUTS, MEANINGS

    if name == "cancer" and "scores" in columns:
        if len(nine := columns.pop("scores").split(",")) != len(INPUTS[name]):
            raise click.UsageError(f"--column scores= takes nine: {', '.join(INPUTS[name])}")
        columns = dict(zip(INPUTS[name], nine, strict=True)) | columns
    reading = Reading(name, columns=columns, **options)
    if set(columns) - set(fields := (*INPUTS[name], "label", "id")):
        raise click.UsageError(f"The fields for --column are {', '.join(fields)}")
    if set(reading.labels.values()) - set(MEANINGS[name]):
        raise click.UsageError(f"The meanings for --label are {', '.join(MEANINGS[name])}")
    if reading.lines and name != "sms":
        raise click.UsageError("--lines is for sms")
    try:
        "".encode(codecs.lookup(reading.encoding or "utf-8").name)
    except LookupError:
        raise click.UsageError(f"There is no text encoding named {reading.encoding}") from None
    return reading


def load_model(name: str, models: str | None, threshold: float | None) -> "Predictor[Any]":
    """The model, with the threshold that `serve` would use unless one is given."""
    from nearbayes.core.loading import BUNDLED, load_folder, locate

    variable = f"NEARBAYES_{name.upper()}_THRESHOLD"
    if threshold is None and os.environ.get(variable):
        threshold = click.FLOAT(os.environ[variable])
    if threshold is not None and not 0 <= threshold <= 1:
        raise click.UsageError(f"A threshold (--threshold or {variable}) is from 0 to 1")
    folder = locate(name, models)
    if models and folder.parent == BUNDLED:
        click.echo(f"{models} has no {name} model, so the bundled one is used", err=True)
    model = load_folder(folder)
    if threshold is not None:
        model.threshold = threshold
    return model


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@contextmanager
def opened(path: Path, reading: Reading) -> Iterator["Table"]:
    from nearbayes.files.table import name_of, open_table

    with open_table(path, reading) as table:
        layout = table.source.layout
        if above := layout.start - layout.headed:
            click.echo(
                f"{name_of(path)}: skipped {counted(above, 'row')} above the table", err=True
            )
        yield table


def read_labelled(paths: Iterable[Path], reading: Reading) -> "Labelled":
    """The files' sound rows. What is left out is said on standard error."""
    from nearbayes.files.labelled import Labelled
    from nearbayes.files.table import name_of

    rows = Labelled()
    for path in dict.fromkeys(paths):
        with opened(path, reading) as table:
            rows.add(table, name_of(path), reading)
    for problem in rows.bad_rows[:_BAD_ROWS_SHOWN]:
        click.echo(problem, err=True)
    if rows.unlabelled:
        click.echo(f"Left out {counted(rows.unlabelled, 'row')} with no label", err=True)
    if not rows.labels:
        raise NearbayesError("There is no sound row with a label")
    return rows
