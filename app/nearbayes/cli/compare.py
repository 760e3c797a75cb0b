"""`nearbayes compare`: whether a new model is worse than the served one."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearbayes.cli import options, process
from nearbayes.cli.measures import MEASURES, aligned, counted
from nearbayes.cli.predict import check_output

if TYPE_CHECKING:
    from nearbayes.core.answers import Flag

_COUNTS = ("rows", "old_wrong", "new_wrong", "fixed", "broken")


@click.command()
@options.model_name
@click.argument("file", type=options.TABLE)
@click.option("--models", metavar="NEW", required=True, help="The folder with the new model.")
@click.option(
    "--against",
    metavar="OLD",
    envvar="NEARBAYES_MODELS",
    help="The folder with the old one.  [default: NEARBAYES_MODELS, or the bundled model]",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .csv, .tsv, .jsonl or .xlsx file for the rows whose label changed.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--skip-bad-rows", is_flag=True, help="Judge without them, instead of exiting 1.")
@options.flag_option
@options.corrections_option
@options.table_options
@options.label_option
@process.cleaning_up_when_stopped()
def compare(
    name: str,
    file: Path,
    models: str,
    against: str | None,
    output: Path | None,
    as_json: bool,
    skip_bad_rows: bool,
    flag: "Flag | None",
    corrections: Path | None,
    **given: Any,
) -> None:
    """Measure two models against the labels in FILE. Exits 1 if NEW is worse or a row is bad."""
    from nearbayes.cli import inputs
    from nearbayes.core.comparison import compared
    from nearbayes.core.scorecard import Scorecard
    from nearbayes.files.changed import ChangedRows
    from nearbayes.files.labelled import LeftOut

    options.refuse_other_models_options(name)
    process.require_standard_output()
    check_output(file, output)
    if not Path(models, name).exists():  # The bundled model mustn't pass in its place.
        raise click.UsageError(f"There is no {Path(models, name)}. --models is the folder above it")
    old = Scorecard(inputs.load_model(name, against, flag=flag, corrections=corrections))
    new = Scorecard(inputs.load_model(name, models, flag=flag, corrections=corrections))
    reading, left_out = inputs.read_options(name, labelled=True, **given), LeftOut()
    labels, texts, changed = list[str](), list[str](), ChangedRows()
    for rows in inputs.read_labelled([file], reading, left_out):
        before, after = old.add(rows.inputs, rows.labels), new.add(rows.inputs, rows.labels)
        labels += rows.labels
        if new.model.description.takes_text:
            texts += [message.text for message in rows.inputs]
        if output:
            changed.add(rows, before, after)
    if output:
        changed.write(output)
    report = {
        "model": name,
        **new.model.flag_stamp,
        "bad_rows": left_out.bad,
        "unlabelled_rows": left_out.unlabelled,
        **compared(old, new, labels, texts),
    }
    click.echo(json.dumps(report, indent=2) if as_json else _readable(report))
    if left_out.bad:
        problem = f"Left out {counted(left_out.bad, 'bad row')}"
        if not skip_bad_rows:
            raise click.ClickException(f"{problem}. Mend the file, or pass --skip-bad-rows")
        click.echo(problem, err=True)
    if report["verdict"] == "worse":
        raise SystemExit(1)


def _readable(report: dict[str, Any]) -> str:
    old, new = report["old"], report["new"]
    measures = [
        ["", "old", "new"],
        ["version", old["model_version"], new["model_version"]],
        *([each, old[each], new[each]] for each in ("threshold", *MEASURES)),
    ]
    groups = {"all": report} | report["by_label"] | report["by_category"]
    counts = [
        ["", *(each.replace("_", " ") for each in _COUNTS)],
        *([name, *map(group.get, _COUNTS)] for name, group in groups.items()),
    ]
    verdict = (
        f"Verdict: {report['verdict']}. The new {report['model']} model fixes "
        f"{counted(report['fixed'], 'row')} and breaks {report['broken']:,}."
    )
    if report.get("flag") == "scam":
        verdict += " Only scams count as spam."
    if report["near_copies"]:
        verdict += " Near-copies count once."
    return "\n\n".join([aligned(measures), aligned(counts), verdict])
