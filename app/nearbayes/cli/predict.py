"""`nearbayes predict`: score a file, or messages on the command line."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING, Any

import click

from nearbayes.cli import options, process
from nearbayes.cli.measures import counted

if TYPE_CHECKING:
    from nearbayes.core.answers import Flag
    from nearbayes.core.predictor import Predictor
    from nearbayes.files.table import Table


@click.command()
@options.model_name
@click.argument("file", type=options.TABLE, required=False)
@click.option("--text", "texts", multiple=True, help="For sms: a message, in place of FILE.")
@click.option("--sender", help="For sms: who sent each --text.")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .csv, .tsv, .jsonl or .xlsx file.  [default: CSV on standard output]",
)
@options.model_options
@options.flag_option
@options.corrections_option
@options.table_options
@process.cleaning_up_when_stopped()
def predict(
    name: str,
    file: Path | None,
    texts: tuple[str, ...],
    sender: str | None,
    output: Path | None,
    models: str | None,
    threshold: float | None,
    flag: "Flag | None",
    corrections: Path | None,
    **reading: Any,
) -> None:
    """Score every row of FILE.

    FILE is CSV, TSV, a workbook, JSON Lines or a message a line; - is standard input.
    """
    from nearbayes.cli import inputs
    from nearbayes.files.table import table_of_texts

    options.refuse_other_models_options(name)
    if bool(file) == bool(texts):
        raise click.UsageError("Give one FILE (- for standard input), or --text for sms")
    if file and sender is not None:
        raise click.UsageError("--sender is for --text. For a FILE, pass --column sender=COLUMN")
    check_output(file, output)
    model = inputs.load_model(name, models, threshold=threshold, flag=flag, corrections=corrections)
    source: AbstractContextManager[Table] = (
        inputs.opened(file, inputs.read_options(name, **reading))
        if file
        else nullcontext(table_of_texts(texts, sender))
    )
    with source as table:
        _score(table, model, output)


def check_output(file: Path | None, output: Path | None) -> None:
    from nearbayes.files.reading.sources import STANDARD_INPUT
    from nearbayes.files.results import WRITERS

    if not output:
        process.require_standard_output()
    if output and output.suffix.lower() not in WRITERS:
        raise click.UsageError(f"--output must end in one of {', '.join(WRITERS)}")
    if output and not output.parent.is_dir():
        raise click.UsageError(f"There is no folder {output.parent} for --output")
    if file and (file != STANDARD_INPUT or sys.stdin) and (output is None or output.exists()):
        read = os.fstat(0) if file == STANDARD_INPUT else file.stat()
        written = output.stat() if output else os.fstat(1)
        if S_ISREG(read.st_mode) and os.path.samestat(read, written):
            raise click.UsageError("The output is the input file. Choose another name")


def _score(table: "Table", model: "Predictor[Any]", output: Path | None) -> None:
    from tqdm import tqdm

    from nearbayes.files.results import WRITERS, output_header, replacing, results_of

    rows, bad, first = 0, 0, ""
    shares_terminal = not output and sys.stdout.isatty()
    shape = "Scoring {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"

    def scored() -> Iterator[Any]:
        nonlocal rows, bad, first
        for chunk in table:
            first = first or next(chunk.problems(), "")
            rows, bad = rows + len(chunk.numbers), bad + len(chunk.errors)
            results = results_of(chunk, model.score(chunk.inputs))
            if shares_terminal:
                bar.clear()
            yield chunk, results
            file.flush()
            bar.update(min(table.source.share_read(chunk.numbers[-1]), 1) - bar.n)

    with (
        tqdm(total=1.0, bar_format=shape, disable=None if sys.stderr else True, leave=False) as bar,
        replacing(output) if output else nullcontext(sys.stdout.buffer) as file,
    ):
        write = WRITERS[output.suffix.lower() if output else ".csv"]
        write(file, output_header(table.header, model), scored())
    if bad:
        raise click.ClickException(
            f"{bad:,} of {counted(rows, 'row')} couldn't be scored, and the error column "
            f"says why. The first is {first}"
        )
