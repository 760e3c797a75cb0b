"""`nearbayes report`: write the model report."""

from pathlib import Path

import click


@click.command()
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="The folder to write report.html in.",
)
def report(out: Path) -> None:
    """Write an HTML page on why the models are built as they are."""
    from nearbayes_training.report.writing import write_report

    out.mkdir(parents=True, exist_ok=True)
    for note in write_report(path := out / "report.html"):
        click.echo(note, err=True)
    click.echo(f"Wrote {path}")
