"""The `nearbayes` command. Each subcommand imports what it needs only when it runs."""

from typing import Any

import click

from nearbayes.cli.compare import compare
from nearbayes.cli.evaluate import evaluate
from nearbayes.cli.predict import predict
from nearbayes.cli.promote import promote
from nearbayes.cli.report import report
from nearbayes.cli.serve import serve
from nearbayes.cli.train import train
from nearbayes.core.errors import NearbayesError

_TRAIN_EXTRA = {"joblib", "matplotlib", "nltk", "platformdirs", "scipy", "sklearn", "threadpoolctl"}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """A user's mistake ends with a message and status 1, not a traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except (NearbayesError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except ModuleNotFoundError as error:
            if str(error.name).partition(".")[0] not in _TRAIN_EXTRA:
                raise
            message = 'This needs the `train` extra. In a checkout: pip install ".[train]"'
            raise click.ClickException(message) from None


@click.group(cls=_Commands, commands=[serve, predict, evaluate, train, compare, promote, report])
@click.version_option(package_name="nearbayes")
def main() -> None:
    """Breast cytology and SMS spam predictions."""
