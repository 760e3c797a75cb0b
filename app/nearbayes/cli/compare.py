import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearbayes.cli import options, process
from nearbayes.cli.measures import MEASURES, aligned, counted
from nearbayes.cli.predict import check_output

if TYPE_CHECKING:
    from nearbayes.core.predictor import Predictor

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
    corrections: Path | None,
    **given: Any,
) -> None:
    """Measure two models against the labels in FILE. Exits 1 if NEW is worse."""
    from nearbayes.cli import inputs
    from nearbayes.files.changed import ChangedRows
    from nearbayes.files.labelled import LeftOut

    options.refuse_other_models_options(name)
    process.require_standard_output()
    check_output(file, output)
    if not Path(models, name).exists():  # the bundled model mustn't pass in its place
        raise click.UsageError(f"There is no {Path(models, name)}. --models is the folder above it")
    old, new = (inputs.load_model(name, folder, None, corrections) for folder in (against, models))
    reading, left_out = inputs.read_options(name, labelled=True, **given), LeftOut()
    labels, old_chances, new_chances = list[str](), list[float](), list[float]()
    changed = ChangedRows()
    for rows in inputs.read_labelled([file], reading, left_out):
        before, after = old.score(rows.inputs), new.score(rows.inputs)
        labels += rows.labels
        old_chances += before.probability
        new_chances += after.probability
        if output:
            changed.add(rows, before, after)
    if output:
        changed.write(output)
    report = {
        "model": name,
        "bad_rows": left_out.bad,
        "unlabelled_rows": left_out.unlabelled,
        **_measured(labels, old, old_chances, new, new_chances),
    }
    click.echo(json.dumps(report, indent=2) if as_json else _readable(report))
    if left_out.bad:
        click.echo(f"Left out {counted(left_out.bad, 'bad row')}", err=True)
    if report["verdict"] == "worse":
        raise SystemExit(1)


def _measured(
    labels: list[str],
    old: "Predictor[Any]",
    old_chances: list[float],
    new: "Predictor[Any]",
    new_chances: list[float],
) -> dict[str, Any]:
    import numpy as np

    from nearbayes.core.comparison import changes, verdict
    from nearbayes.core.quality import quality

    description, meanings = new.description, np.array(labels)
    positive = np.isin(meanings, description.positive_meanings)
    report, right = {}, []
    for side, model, chances in (("old", old, old_chances), ("new", new, new_chances)):
        identity = {"model_version": model.card.version, "threshold": model.threshold}
        report[side] = identity | quality(positive, chances, model.threshold)
        right.append((np.array(chances) >= model.threshold) == positive)
    old_right, new_right = right

    def by(groups: dict[str, Any]) -> dict[str, Any]:
        return {
            key: changes(old_right[of], new_right[of]) for key, of in groups.items() if of.any()
        }

    categories = [each for each in description.meanings if each not in description.labels]
    return {
        "verdict": verdict(positive, old_right, new_right),
        **changes(old_right, new_right),
        "by_label": by(dict(zip(description.labels, (~positive, positive), strict=True))),
        "by_category": by({category: meanings == category for category in categories}),
        **report,
    }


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
    return "\n\n".join([aligned(measures), aligned(counts), verdict])
