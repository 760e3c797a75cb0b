"""The model and the files that a command's options name."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from nearbayes.cli.measures import counted
from nearbayes.core.answers import Flag
from nearbayes.core.errors import NearbayesError
from nearbayes.core.loading import BUNDLED, MODELS, load_configured, locate
from nearbayes.core.predictor import Predictor
from nearbayes.files.corrections import read_corrections
from nearbayes.files.labelled import Labelled, LeftOut, labelled_rows
from nearbayes.files.reading.options import ReadOptions
from nearbayes.files.table import Table, name_of, open_table


def read_options(
    name: str, columns: dict[str, str], also: tuple[str, ...] = (), **options: Any
) -> ReadOptions:
    model = MODELS[name]
    if "scores" in columns and not model.takes_text:
        if len(nine := columns.pop("scores").split(",")) != len(model.fields):
            raise click.UsageError(f"--column scores= takes nine: {', '.join(model.fields)}")
        columns = dict(zip(model.fields, nine, strict=True)) | columns
    reading = ReadOptions(model, columns=columns, also=model.optional_fields + also, **options)
    if set(columns) - set(fields := dict.fromkeys((*model.fields, "label", "id", *reading.also))):
        raise click.UsageError(f"The fields for --column are {', '.join(fields)}")
    if set(reading.labels.values()) - set(model.meanings):
        raise click.UsageError(f"The meanings for --label are {', '.join(model.meanings)}")
    try:
        "".encode(codecs.lookup(reading.encoding or "utf-8").name)
    except LookupError:
        raise click.UsageError(f"There is no text encoding named {reading.encoding}") from None
    return reading


def load_model(
    name: str,
    models: str | None,
    *,
    threshold: float | None = None,
    flag: Flag | None = None,
    corrections: Path | None = None,
) -> Predictor[Any]:
    """The model, with the threshold and the flag that `serve` would use unless they are given."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise click.UsageError("--threshold is from 0 to 1")
    folder = locate(name, models)
    if models and folder.parent == BUNDLED:
        click.echo(f"{models} has no {name} model, so the bundled one is used", err=True)
    model = load_configured(folder, threshold, flag)
    if corrections and name == "sms":  # the variable may be set while cancer is scored
        return model.corrected_by(read_corrections(corrections))
    return model


@contextmanager
def opened(path: Path, reading: ReadOptions) -> Iterator[Table]:
    with open_table(path, reading) as table:
        layout = table.source.layout
        if above := layout.start - layout.headed:
            click.echo(
                f"{name_of(path)}: skipped {counted(above, 'row')} above the table", err=True
            )
        yield table


def read_labelled(
    paths: Iterable[Path], reading: ReadOptions, left_out: LeftOut
) -> Iterator[Labelled]:
    """The files' sound rows, a chunk at a time. What is left out is said on standard error."""
    found = False
    for path in dict.fromkeys(paths):
        with opened(path, reading) as table:
            for rows in labelled_rows(table, name_of(path), reading, left_out):
                found = True
                yield rows
    for problem in left_out.first_bad:
        click.echo(problem, err=True)
    if left_out.unlabelled:
        click.echo(f"Left out {counted(left_out.unlabelled, 'row')} with no label", err=True)
    if not found:
        raise NearbayesError("There is no sound row with a label")
