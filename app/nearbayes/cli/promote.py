import shlex
from pathlib import Path

import click

from nearbayes.cli import process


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
@process.cleaning_up_when_stopped()
def promote(release: Path, live: Path) -> None:
    """Check the models in RELEASE, then switch LIVE to them.

    To roll back, promote the earlier release.
    """
    from nearbayes.core import releases

    for promotion in releases.promote(release, live):
        name, earlier = promotion.card.name, promotion.earlier
        state = "now" if earlier else "already"
        click.echo(f"{live / name} is {state} version {promotion.card.version}")
        if earlier and earlier.name == name and earlier.is_dir():
            undo = shlex.join(["nearbayes", "promote", str(earlier.parent), "--to", str(live)])
            click.echo(f"To roll back: {undo}")
