"""`nearbayes evaluate`: one model's quality on a labelled file."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearbayes.cli import options, process
from nearbayes.cli.measures import MEASURES, RATES, aligned, counted

if TYPE_CHECKING:
    from nearbayes.core.answers import Flag


def _share(_context: click.Context, _option: click.Parameter, share: float | None) -> float | None:
    if share is not None and not 0 < share < 1:
        raise click.BadParameter("A share is above 0 and below 1, such as 0.01")
    return share


@click.command()
@options.model_name
@click.argument("file", type=options.TABLE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--false-alarms",
    metavar="SHARE",
    type=float,
    callback=_share,
    help="Measure at the lowest threshold that flags at most this share of ham or benign rows.",
)
@click.option(
    "--base-rate",
    metavar="SHARE",
    type=float,
    callback=_share,
    help="Add the precision if this share of your traffic were spam or malignant.",
)
@options.model_options
@options.flag_option
@options.corrections_option
@options.table_options
@options.label_option
def evaluate(
    name: str,
    file: Path,
    as_json: bool,
    false_alarms: float | None,
    base_rate: float | None,
    models: str | None,
    threshold: float | None,
    flag: "Flag | None",
    corrections: Path | None,
    **given: Any,
) -> None:
    """Measure a model against the labels in FILE."""
    from nearbayes.cli import inputs
    from nearbayes.core.operating_point import at_false_alarms, precision_at_base_rate
    from nearbayes.core.scorecard import Scorecard
    from nearbayes.files.labelled import LeftOut

    options.refuse_other_models_options(name)
    if false_alarms and threshold is not None:
        raise click.UsageError("--false-alarms chooses the threshold, so leave out --threshold")
    process.require_standard_output()
    model = inputs.load_model(name, models, threshold=threshold, flag=flag, corrections=corrections)
    reading, left_out = inputs.read_options(name, labelled=True, **given), LeftOut()
    scorecard = Scorecard(model)
    for rows in inputs.read_labelled([file], reading, left_out):
        scorecard.add(rows.inputs, rows.labels)
    report = {
        "model": name,
        "model_version": model.card.version,
        **model.flag_stamp,
        **model.corrections_stamp,
        "threshold": model.threshold,
        "labels": model.description.labels,
        "bad_rows": left_out.bad,
        "unlabelled_rows": left_out.unlabelled,
        **(at_false_alarms(scorecard, false_alarms) if false_alarms else scorecard.measures()),
    }
    if base_rate:
        report["base_rate"] = base_rate
        report["precision_at_base_rate"] = precision_at_base_rate(report, base_rate)
    click.echo(json.dumps(report, indent=2) if as_json else _readable(report))
    if report.get("too_few_rows"):
        click.echo(
            f"The file is too small to tell: a share of {false_alarms} takes at least "
            f"{report['negatives_needed']:,} {model.description.labels[0]} rows",
            err=True,
        )
    if left_out.bad:
        raise click.ClickException(f"Left out {counted(left_out.bad, 'bad row')}")


def _readable(report: dict[str, Any]) -> str:
    labels = report["labels"]
    title = (
        f"The {report['model']} model {report['model_version']} on "
        f"{counted(report['rows'], 'row')}, at threshold {report['threshold']}"
    )
    if report.get("flag") == "scam":
        title += ", counting only scams as spam"
    if "corrections_version" in report:
        title += f", with the corrections {report['corrections_version']}"
    confusion = [
        ["", *(f"called {label}" for label in labels)],
        *([f"truly {name}", *row] for name, row in zip(labels, report["confusion"], strict=True)),
    ]
    calibration = [["probability", "rows", "predicted", "observed"]]
    for tenth in report["reliability"]:
        span = f"{tenth['from']:.1f} to {tenth['from'] + 0.1:.1f}"
        calibration.append([span, tenth["rows"], tenth["predicted"], tenth["observed"]])
    thresholds = [["threshold", "missed", "false alarms", *RATES]]
    for level in report["thresholds"]:
        (_, false_alarms), (missed, _) = level["confusion"]
        thresholds.append([str(level["threshold"]), missed, false_alarms, *map(level.get, RATES)])
    measures = [[measure, report[measure]] for measure in MEASURES]
    if "base_rate" in report:
        measures.append(["precision_at_base_rate", report["precision_at_base_rate"]])
    return "\n\n".join([title, *map(aligned, (confusion, measures, calibration, thresholds))])
