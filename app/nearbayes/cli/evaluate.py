import json
from pathlib import Path
from typing import Any

import click

from nearbayes.cli import options, process
from nearbayes.cli.measures import MEASURES, RATES, aligned, counted


@click.command()
@options.model_name
@click.argument("file", type=options.TABLE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.model_options
@options.corrections_option
@options.table_options
@options.label_option
def evaluate(
    name: str,
    file: Path,
    as_json: bool,
    models: str | None,
    threshold: float | None,
    corrections: Path | None,
    **given: Any,
) -> None:
    """Measure a model against the labels in FILE."""
    import numpy as np

    from nearbayes.cli import inputs
    from nearbayes.core.quality import quality
    from nearbayes.files.labelled import LeftOut

    options.refuse_other_models_options(name)
    process.require_standard_output()
    model = inputs.load_model(name, models, threshold, corrections)
    reading, left_out = inputs.read_options(name, labelled=True, **given), LeftOut()
    positive, probability = [], []
    for rows in inputs.read_labelled([file], reading, left_out):
        positive.append(rows.positive)
        probability.append(np.array(model.score(rows.inputs).probability))
    report = {
        "model": name,
        "model_version": model.card.version,
        **model.corrections_stamp,
        "threshold": model.threshold,
        "labels": model.description.labels,
        "bad_rows": left_out.bad,
        "unlabelled_rows": left_out.unlabelled,
        **quality(np.concatenate(positive), np.concatenate(probability), model.threshold),
    }
    click.echo(json.dumps(report, indent=2) if as_json else _readable(report))
    if left_out.bad:
        raise click.ClickException(f"Left out {counted(left_out.bad, 'bad row')}")


def _readable(report: dict[str, Any]) -> str:
    labels = report["labels"]
    title = (
        f"The {report['model']} model {report['model_version']} on "
        f"{counted(report['rows'], 'row')}, at threshold {report['threshold']}"
    )
    if "corrections_version" in report:
        title += f", with the corrections {report['corrections_version']}"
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
