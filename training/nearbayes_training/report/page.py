"""The report's HTML. Every text is escaped here, and plots are embedded."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

RATES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "kappa": "Kappa",
    "mcc": "MCC",
}


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def heading(text: str) -> str:
    return f"<h3>{escape(text)}</h3>"


def table(caption: str, heads: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    head = "".join(f"<th>{escape(each)}</th>" for each in heads)
    body = "".join(
        f'<tr><th scope="row">{escape(str(name))}</th>{"".join(map(_cell, cells))}</tr>'
        for name, *cells in rows
    )
    return (
        f'<div class="table"><table><caption>{escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def measures(caption: str, found: Mapping[str, Any], heads: Mapping[str, str] = RATES) -> str:
    """A row for each model, and a column for each measure in `heads`."""
    rows = ([name, *(each[measure] for measure in heads)] for name, each in found.items())
    return table(caption, ["Model", *heads.values()], rows)


def shares(values: Iterable[float]) -> str:
    return " / ".join(f"{each:.1%}" for each in values)


def _cell(value: Any) -> str:
    shown = f"{value:.3f}" if isinstance(value, float) else "n/a" if value is None else str(value)
    return f"<td>{escape(shown)}</td>"


def picture(figure: Figure, caption: str) -> str:
    figure.savefig(png := io.BytesIO(), format="png")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return (
        f'<figure><img alt="{escape(caption)}" src="{source}">'
        f'<figcaption aria-hidden="true">{escape(caption)}</figcaption></figure>'
    )


def document(opening: Iterable[str], summary: str, sections: Mapping[str, str]) -> str:
    links, bodies = [], []
    for title, body in sections.items():
        anchor = "-".join("".join(c if c.isalnum() else " " for c in title.lower()).split())
        links.append(f'<li><a href="#{anchor}">{escape(title)}</a></li>')
        bodies.append(f'<section id="{anchor}"><h2>{escape(title)}</h2>\n{body}</section>\n')
    made_with = ", ".join(f"{name} {version(name)}" for name in ("nearbayes", "scikit-learn"))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>nearbayes model report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>{Path(__file__).with_name("page.css").read_text(encoding="utf-8")}</style></head>
<body><h1>nearbayes model report</h1>
{"".join(map(paragraph, opening))}
<section id="summary"><h2>Summary</h2>
{summary}</section>
<nav><h2>Contents</h2><ol>{"".join(links)}</ol></nav>
{"".join(bodies)}<footer>Made with {made_with}.</footer></body></html>
"""
