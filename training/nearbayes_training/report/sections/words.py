"""What naive Bayes makes of words."""

from collections.abc import Iterator

import numpy as np

from nearbayes_training.report import plots
from nearbayes_training.report.page import measures, paragraph, picture, table
from nearbayes_training.report.studies import words

_WORD = "prize"


def zipf() -> Iterator[str]:
    counts, slope, intercept = words.zipf()
    totals, ranks = np.array([*counts.values()]), np.arange(len(counts)) + 1
    figure, (axes,) = plots.panels(1)
    fitted = np.exp(intercept) * ranks**slope
    series = {"counted": (ranks, totals), f"least squares, exponent {slope:.2f}": (ranks, fitted)}
    plots.lines(axes, series, marked=False)
    axes.set(xscale="log", yscale="log", xlabel="Rank of the word", ylabel="Occurrences")
    axes.legend()
    yield picture(figure, "Word frequency against rank in the SMS Spam Collection.")
    commonest = ", ".join(f"“{word}” ({counts[word]:,})" for word in [*counts][:5])
    yield paragraph(
        f"Frequency falls as rank to the power {slope:.2f}, led by {commonest}. Of {len(counts):,} "
        f"words, {(totals == 1).mean():.0%} occur once. So the model weighs common terms down with "
        "IDF, keeps a pair of words only if it recurs, and must expect words it has never met."
    )


def bayes_rule() -> Iterator[str]:
    plain, smoothed = words.bayes_rule(_WORD, alpha=0), words.bayes_rule(_WORD, alpha=1)
    steps = {
        "Prior, P(class)": (plain["prior"], ".3f"),
        f"Occurrences of “{_WORD}”, n": (plain["seen"], ","),
        "Occurrences of all words, N": (plain["total"], ","),
        "Unsmoothed P(word | class) = n / N": (plain["likelihood"], ".6f"),
        "Unsmoothed P(class | word)": (plain["posterior"], ".3f"),
        f"Laplace P(word | class) = (n + 1) / (N + {plain['vocabulary']:,} words)": (
            smoothed["likelihood"],
            ".6f",
        ),
        "Laplace P(class | word)": (smoothed["posterior"], ".3f"),
    }
    yield table(
        "P(class | word) is P(class) × P(word | class), scaled to add up to 1",
        ["Step", "Ham", "Spam"],
        ([step, *(format(each, form) for each in pair)] for step, (pair, form) in steps.items()),
    )
    yield paragraph(
        f"In the Collection, “{_WORD}” occurs {plain['seen'][1]} times in spam and "
        f"{plain['seen'][0]} times in ham. A count of zero would rule a class out whatever else a "
        "message said. Adding one to every count leaves the word's probability of spam at "
        f"{smoothed['posterior'][1]:.1%}, which other words can outweigh; alpha is that addition."
    )
    figure, both = plots.panels(2)
    for axes, (label, ratios) in zip(both, words.strongest_words().items(), strict=True):
        axes.barh([*ratios], [*ratios.values()], color=plots.BLUE)
        axes.set(title=f"Toward {label}", xlabel=f"Times likelier in {label}", ylabel="Word")
        axes.invert_yaxis()
    yield picture(
        figure,
        "The ten strongest words each way, smoothed. “lt” and “gt” are left by the corpus's "
        "placeholders, which the tuned recipe removes.",
    )


def event_models() -> Iterator[str]:
    found = words.bernoulli_and_multinomial()
    yield measures("Word counts of the Collection, on a seeded 80/20 split", found)
    bernoulli, multinomial = (np.array(each["confusion"]) for each in found.values())
    yield paragraph(
        "Bernoulli (alpha 0.01) asks which words are present and which absent, and gets "
        f"{bernoulli.sum() - bernoulli.trace()} of {bernoulli.sum():,} texts wrong. Multinomial "
        f"(alpha 1) counts the words present, and gets {multinomial.sum() - multinomial.trace()} "
        "wrong. The tuned recipe takes from both: a term counts once, and only the terms present "
        "are scored."
    )
