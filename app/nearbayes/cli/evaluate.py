import json
from pathlib import Path
from typing import Any

import click

from nearbayes.cli import options
from nearbayes.cli.measures import MEASURES, RATES, aligned, counted


@click.command()
@options.model_name
@click.argument("file", type=options.TABLE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.model_options
@options.table_options
@options.label_option
def evaluate(
    name: str,
    file: Path,
    as_json: bool,
    models: str | None,
    threshold: float | None,
    **reading: Any,
) -> None:
    """Measure a model against the labels in FILE."""
    from nearbayes.cli import inputs
    from nearbayes.core.quality import quality

    options.refuse_other_models_options(name)
    model = inputs.load_model(name, models, threshold)
    rows = inputs.read_labelled([file], inputs.read_options(name, labelled=True, **reading))
    report = {
        "model": name,
        "model_version": model.card.version,
        "threshold": model.threshold,
        "labels": model.description.labels,
        "bad_rows": len(rows.bad_rows),
        "unlabelled_rows": rows.unlabelled,
        **quality(rows.positive, model.score(rows.batch).probability, model.threshold),
    }
    click.echo(json.dumps(report, indent=2) if as_json else _readable(report))
    if rows.bad_rows:
        raise click.ClickException(f"Left out {counted(len(rows.bad_rows), 'bad row')}")


def _readable(report: dict[str, Any]) -> str:
    labels = report["labels"]
    title = (
        f"The {report['model']} model {report['model_version']} on "
        f"{counted(report['rows'], 'row')}, at threshold {report['threshold']}"
    )
    confusion = [
        ["", *(f"called {label}" for label in labels)],
        *([f"truly {name}", *row] for name, row in zip(labels, report["confusion"], strict=True)),
    ]
    calibration = [["probability", "rows", "predicted", "observed"]] + [
        [f"{b['from']:.1f} to {b['from'] + 0.1:.1f}", b["rows"], b["predicted"], b["observed"]]
        for b in report["reliability"]
    ]
    thresholds = [["threshold", "missed", "false alarms", *RATES]] + [
        [str(t["threshold"]), t["confusion"][1][0], t["confusion"][0][1], *map(t.get, RATES)]
        for t in report["thresholds"]
    ]
    measures = [[measure, report[measure]] for measure in MEASURES]
    return "\n\n".join([title, *map(aligned, (confusion, measures, calibration, thresholds))])
