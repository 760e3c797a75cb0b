"""`nearbayes promote`: put a release live."""

from pathlib import Path

import click

from nearbayes.cli import process
from nearbayes.core.description import MODEL_NAMES


@click.command()
@click.argument("release", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--to",
    "live",
    required=True,
    metavar="LIVE",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that `serve --models` names.",
)
@click.option("--only", type=click.Choice(MODEL_NAMES), help="Leave the other model as it is.")
@process.cleaning_up_when_stopped()
def promote(release: Path, live: Path, only: str | None) -> None:
    """Check the models in RELEASE, then switch LIVE to them.

    It prints the command that rolls back.
    """
    from nearbayes.core import releases

    promotion = releases.promote(release, live, only)
    for name, card in promotion.cards.items():
        state = "now" if name in promotion.switched else "already"
        click.echo(f"{live / name} is {state} version {card.version}")
    if promotion.rollback:
        click.echo(f"To roll back: {promotion.rollback}")
