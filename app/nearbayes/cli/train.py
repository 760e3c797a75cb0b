from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearbayes.cli import options, process
from nearbayes.cli.measures import MEASURES, aligned, counted

if TYPE_CHECKING:
    from nearbayes.files.labelled import Labelled
    from nearbayes_training.export import TrainedModel


@click.command()
@options.model_name
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The parent folder: the model is written to OUT/cancer or OUT/sms.",
)
@click.option(
    "--recipe", type=click.Choice(["tuned", "textbook"]), default="tuned", show_default=True
)
@click.option(
    "--data",
    type=options.TABLE,
    multiple=True,
    help="Your labelled rows. They join the SMS corpora, or replace the Wisconsin rows.",
)
@click.option("--alone", is_flag=True, help="For sms: train on --data alone, with no download.")
@click.option("--skip-bad-rows", is_flag=True, help="Train without them, instead of stopping.")
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="For cancer: how often to repeat the nested cross-validation.",
)
@click.option(
    "--sensitivity",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="For cancer: the share of cancers to catch, such as 0.95. It sets the threshold.",
)
@options.table_options
@options.label_option
@process.cleaning_up_when_stopped()
def train(
    name: str,
    out: Path,
    recipe: str,
    data: tuple[Path, ...],
    alone: bool,
    skip_bad_rows: bool,
    repeats: int,
    sensitivity: float | None,
    **given: Any,
) -> None:
    """Train a model, evaluate it and write its folder."""
    options.refuse_other_models_options(name)
    if not data and (alone or skip_bad_rows or any(map(options.was_given, given))):
        raise click.UsageError("Those options need --data FILE")

    from nearbayes.cli import inputs
    from nearbayes.core.loading import MODELS, load
    from nearbayes.core.quality import quality
    from nearbayes.files.labelled import Labelled, LeftOut
    from nearbayes_training.export import check_destination, export

    also = () if MODELS[name].takes_text else ("id",)
    reading, left_out = inputs.read_options(name, labelled=True, also=also, **given), LeftOut()
    check_destination(out / name)
    own = Labelled.joined(list(inputs.read_labelled(data, reading, left_out))) if data else None
    if left_out.bad and not skip_bad_rows:
        raise click.ClickException(
            f"Nothing was trained, because of {counted(left_out.bad, 'bad row')}. "
            "Mend the data, or pass --skip-bad-rows"
        )
    trained = (
        _cancer(recipe, own, repeats, sensitivity) if name == "cancer" else _sms(recipe, own, alone)
    )
    held_out = trained.card["quality"]["held_out"]
    columns = {"new": held_out}
    if own:
        bundled = load(name)
        chances = bundled.score(own.inputs).probability
        columns["bundled"] = quality(own.positive, chances, bundled.threshold)
    card = export(trained, out / name)
    click.echo(f"Wrote {out / name}, version {card.version}, threshold {card.threshold}")
    click.echo(f"Held out ({held_out['method']}):")
    rows = [[each, *(column[each] for column in columns.values())] for each in ("rows", *MEASURES)]
    click.echo(aligned([["", *columns], *rows]))


def _cancer(
    recipe: str, own: "Labelled | None", repeats: int, sensitivity: float | None
) -> "TrainedModel":
    import numpy as np

    from nearbayes.core.cancer.inputs import MISSING
    from nearbayes_training.cancer.recipes import train_cancer
    from nearbayes_training.cancer.samples import Samples

    samples = None
    if own:
        scores = np.where(own.inputs == MISSING, np.nan, own.inputs)
        samples = Samples(scores, own.positive, np.array(own.patients, object))
    return train_cancer(recipe, samples, repeats, sensitivity)


def _sms(recipe: str, own: "Labelled | None", alone: bool) -> "TrainedModel":
    from nearbayes_training.sms.messages import Messages
    from nearbayes_training.sms.recipes import train_sms

    return train_sms(recipe, Messages.of(own.inputs, own.labels) if own else None, alone)
