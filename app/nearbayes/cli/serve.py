"""`nearbayes serve`: run the HTTP service."""

import os

import click

from nearbayes.cli.options import corrections_option, refuse_other_models_options
from nearbayes.core.description import MODEL_NAMES


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8000]")
@click.option("--workers", type=click.IntRange(1), help="Processes; one a core.  [default: 1]")
@click.option("--models", metavar="DIR", help="The folder that holds cancer/, sms/ or both.")
@click.option("--only", type=click.Choice(MODEL_NAMES), help="Serve one model, not both.")
@corrections_option
def serve(**options: object) -> None:
    """Serve the models over HTTP.

    Every option is also a variable, such as NEARBAYES_PORT. Keys, limits and the other
    settings are variables only: see docs/operations.md.
    """
    if options["only"]:
        refuse_other_models_options(str(options["only"]))
    # Through the environment, so that worker processes see the same settings.
    for name, value in options.items():
        if value is not None:
            os.environ[f"NEARBAYES_{name.upper()}"] = str(value)
    # Before NumPy loads. Workers use the cores; a pool of threads in each would fight for them.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")

    from nearbayes.api.process.server import run
    from nearbayes.api.settings import read_settings

    run(read_settings())
