"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from nearbayes.core.description import MODEL_NAMES

F = TypeVar("F", bound=Callable[..., Any])
TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_ONLY_FOR = {
    "--alone": "sms",
    "--corrections": "sms",
    "--flag": "sms",
    "--lines": "sms",
    "--sender": "sms",
    "--text": "sms",
    "--repeats": "cancer",
    "--sensitivity": "cancer",
}
_COMMAND_LINE = click.core.ParameterSource.COMMANDLINE


def _together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _pairs(_context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter(f"Write it as {option.metavar}")
    return dict(pair.split("=", 1) for pair in given)


model_name = click.argument("name", type=click.Choice(MODEL_NAMES))
model_options = _together(
    click.option(
        "--models",
        metavar="DIR",
        envvar="NEARBAYES_MODELS",
        help="The folder that holds cancer/, sms/ or both.",
    ),
    click.option("--threshold", type=float, help="From 0 to 1, in place of the model's own."),
)
flag_option = click.option(
    "--flag",
    type=click.Choice(["spam", "scam"]),
    help="For sms: what counts as spam. With scam, a promotion is ham.  "
    "[default: NEARBAYES_SMS_FLAG, or spam]",
)
corrections_option = click.option(
    "--corrections",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="NEARBAYES_CORRECTIONS",
    help="For sms: a table of texts, hosts, links, phones and senders that overrules the model.",
)
table_options = _together(
    click.option(
        "--column",
        "columns",
        metavar="FIELD=COLUMN",
        multiple=True,
        callback=_pairs,
        help="The name or number of the column for text, sender, label, id or a score; "
        "scores=A,B,... gives all nine.",
    ),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet to read."),
    click.option("--encoding", metavar="NAME", help="The text's encoding.  [default: detected]"),
    click.option(
        "--header",
        metavar="ROW",
        type=click.IntRange(0, 100),
        help="The header's row, or 0 if there is none.",
    ),
    click.option(
        "--multiline/--no-multiline",
        default=None,
        help="Whether a quoted cell may span lines, where that is unclear.",
    ),
    click.option("--lines", is_flag=True, help="Take every line as one message."),
)
label_option = click.option(
    "--label",
    "labels",
    metavar="VALUE=MEANING",
    multiple=True,
    callback=_pairs,
    help="What one of your labels means, such as ads=promotion.",
)


def was_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is _COMMAND_LINE


def refuse_other_models_options(name: str) -> None:
    for option in click.get_current_context().command.params:
        owner = _ONLY_FOR.get(option.opts[0], name)
        if owner != name and was_given(str(option.name)):
            raise click.UsageError(f"{option.opts[0]} is for {owner}")
