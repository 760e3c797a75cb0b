"""`nearbayes train`: fit a model and write its folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearbayes.cli import options, process
from nearbayes.cli.measures import MEASURES, aligned
from nearbayes.core.errors import ModelError

if TYPE_CHECKING:
    from nearbayes.core.answers import Flag
    from nearbayes.core.predictor import Predictor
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
@click.option(
    "--against",
    metavar="DIR",
    envvar="NEARBAYES_MODELS",
    help="The served models, to compare with.  [default: NEARBAYES_MODELS, or the bundled ones]",
)
@options.corrections_option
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
    against: str | None,
    corrections: Path | None,
    **given: Any,
) -> None:
    """Train a model, evaluate it and write its folder."""
    options.refuse_other_models_options(name)
    corrections = corrections if name == "sms" else None
    if not data and (skip_bad_rows or any(map(options.was_given, given))):
        raise click.UsageError("Those options need --data FILE")

    from nearbayes.cli import inputs
    from nearbayes.cli.own_rows import read_own_rows
    from nearbayes.core.loading import MODELS, load
    from nearbayes.core.quality import quality
    from nearbayes_training.export import check_destination, export

    also = () if MODELS[name].takes_text else ("id",)
    reading = inputs.read_options(name, labelled=True, also=also, **given)
    check_destination(out / name)
    own = read_own_rows(data, reading, skip_bad_rows, corrections)
    if alone and not own:
        raise click.UsageError("--alone needs --data FILE")
    rows, old = own.labelled if own else None, {}
    if rows:
        title, model = _served(name, against)
        old[title] = quality(rows.positive, model.score(rows.inputs).probability, model.threshold)
    trained = (
        _cancer(recipe, rows, repeats, sensitivity)
        if name == "cancer"
        else _sms(recipe, rows, alone)
    )
    card = export(trained, out / name)
    held_out = trained.card["quality"]["held_out"]
    columns = {"new": held_out} | old
    click.echo(f"Wrote {out / name}, version {card.version}, threshold {card.threshold}")
    if not own or held_out.get("on_own_rows", True):
        click.echo(f"Held out ({held_out['method']}):")
        lines = [[each, *(it[each] for it in columns.values())] for each in ("rows", *MEASURES)]
        click.echo(aligned([["", *columns], *lines]))
    if own and name == "sms":
        click.echo(own.outcome(load(name, out), trained.unlearnt))
    if effect := card.quality.get("corpora"):
        click.echo(_effect_on_corpora(**effect))


def _served(name: str, models: str | None) -> "tuple[str, Predictor[Any]]":
    """The model to compare with, and what to call it. Training may be meant to mend its folder."""
    from nearbayes.cli.inputs import load_model

    # The new model is measured on all spam, so the old one is too, whatever the service flags.
    flag: Flag | None = "spam" if name == "sms" else None
    if models and Path(models, name).exists():
        try:
            return "served", load_model(name, models, flag=flag)
        except ModelError as error:
            click.echo(f"{error}. The bundled model is compared instead", err=True)
    return "bundled", load_model(name, None, flag=flag)


def _effect_on_corpora(
    rows: int,
    newly_right: int,
    newly_flagged_ham: int,
    newly_missed_spam: int,
    newly_wrong_by_language: dict[str, int],
) -> str:
    languages = ", ".join(f"{name} {count:,}" for name, count in newly_wrong_by_language.items())
    return (
        f"Of the corpora's {rows:,} held-out texts, it newly gets "
        f"{newly_flagged_ham + newly_missed_spam:,} wrong ({newly_flagged_ham:,} ham, "
        f"{newly_missed_spam:,} spam{languages and f'; {languages}'}) and {newly_right:,} right."
    )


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

    messages = None
    if own:
        texts, senders = [each.text for each in own.inputs], [each.sender for each in own.inputs]
        messages = Messages.of(texts, own.labels, senders=senders)
    return train_sms(recipe, messages, alone)
