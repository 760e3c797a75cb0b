from pathlib import Path

import click


@click.command()
@click.argument("name", type=click.Choice(["cancer", "sms"]))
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
    "--repeats",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="For cancer: how often to repeat the nested cross-validation.",
)
def train(name: str, out: Path, recipe: str, repeats: int) -> None:
    """Train a model, evaluate it and write its folder."""
    from nearbayes_training.export import check_destination, export

    check_destination(out / name)
    if name == "cancer":
        from nearbayes_training.cancer.recipes import train_cancer

        trained = train_cancer(recipe, repeats=repeats)
    else:
        from nearbayes_training.sms.recipes import train_sms

        trained = train_sms(recipe)
    card = export(trained, out / name)
    held_out = card.quality["held_out"]
    click.echo(f"Wrote {out / name}, version {card.version}, threshold {card.threshold}")
    click.echo(f"Held out ({held_out['method']}):")
    for measure in ("accuracy", "recall", "specificity", "auc", "log_loss"):
        click.echo(f"  {measure:<12} {held_out[measure]:.3f}")
