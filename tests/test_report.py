"""The studies' exact reference results, and the report without the SMS corpora."""

import re
from html import unescape

import numpy as np
import pytest

from nearbayes_training.report.sections.rivals import verdict
from nearbayes_training.report.sections.searches import against_best
from nearbayes_training.report.sections.summary import summary
from nearbayes_training.report.studies import cars, neighbours, words
from nearbayes_training.report.studies.models import Scored
from nearbayes_training.report.studies.rivals import OURS
from nearbayes_training.sms.bayes import ALPHA
from support import ROOT, corpus, run


def test_backward_selection_keeps_the_published_six():
    steps = neighbours.backward_selection()
    assert steps[0]["confusion"] == [[141, 2], [3, 64]]
    assert steps[3]["columns"] == (0, 2, 3, 5, 6, 7)
    assert steps[3]["confusion"] == [[141, 2], [2, 65]]
    assert max(step["accuracy"] for step in steps[4:]) < steps[3]["accuracy"]


def test_distances_grow_like_a_root_and_draw_together():
    least, mean = neighbours.pair_distances()
    assert mean[0] == pytest.approx(1 / 3, rel=0.05)  # the root is a limit, poor on a line
    assert mean[1:] == pytest.approx(np.sqrt(neighbours.DIMENSIONS[1:] / 6), rel=0.05)
    assert least[0] / mean[0] < 0.01 and least[-1] / mean[-1] > 0.8


@pytest.mark.parametrize(
    ("rows", "epochs", "line", "wrong"),
    [(15, 20, [1.05, -0.3, -0.3], 0), (16, 100, [1.65, -0.45, -0.75], 2)],
)
def test_perceptron_finds_the_published_lines(rows, epochs, line, wrong):
    weights, found_wrong = cars.perceptron(rows, epochs)
    assert (weights[-1].tolist(), found_wrong) == (pytest.approx(line), wrong)


def test_a_line_separates_all_sixteen_cars_in_the_networks_hidden_space():
    found = cars.network()
    bias, *weights = found["output_weights"]
    assert max(found["right"]) == 16
    assert (found["hidden"] @ weights + bias > 0).tolist() == cars.ACCEPTABLE.tolist()


def test_zipf_counts_and_exponent():
    corpus("sms/SMSSpamCollection")
    counts, exponent, _ = words.zipf()
    commonest = [("to", 2253), ("you", 2245), ("the", 1339), ("and", 980), ("in", 903)]
    assert (list(counts.items())[:5], round(exponent, 2)) == (commonest, -1.16)


def test_smoothing_keeps_one_word_from_ruling_ham_out():
    corpus("sms/SMSSpamCollection")
    plain, smoothed = words.bayes_rule("prize", alpha=0), words.bayes_rule("prize", alpha=1)
    assert plain["prior"] == pytest.approx([4827 / 5574, 747 / 5574])
    assert plain["posterior"].tolist() == [0, 1]
    assert 0.9 < smoothed["posterior"][1] < 0.99


def test_every_classifier_that_beats_ours_is_named():
    found = {OURS: 0.9, "Worse": 0.8, "Level": 0.9001}
    assert verdict("MCC", found).endswith("beaten by none.")
    found |= {"Better": 0.91, "Best": 0.95}
    assert verdict("MCC", found).endswith("beaten by Best (0.950), Better (0.910).")


def test_a_matched_catch_ignores_the_cut_off_and_shares_out_ties():
    truth = np.arange(14) >= 10
    score = np.array([*range(10), 0.5, 8.5, 9.5, 20])
    eager, shy = Scored(truth, score, 0), Scored(truth, score, 15)
    assert (eager.caught(), eager.false_alarms(), shy.caught()) == (1, 1, 0.25)
    for each in (eager, shy):
        assert [each.caught_at(rate) for rate in (0, 0.05, 0.1)] == [0.5, 0.5, 0.75]
    assert Scored(truth, np.zeros(14), 0).caught_at(0.05) == pytest.approx(0.05)


@pytest.mark.parametrize(("lead", "told"), [(0.02, "within chance"), (2, "beyond chance")])
def test_a_better_alpha_is_told_from_a_lucky_one(lead, told):
    truth, random = np.arange(400) >= 200, np.random.default_rng(0)
    score = random.normal(truth)
    other = score + lead * truth + random.normal(0, 0.2, 400)
    sweep = {ALPHA: {"a": Scored(truth, score, 0)}, 9: {"a": Scored(truth, other, 0)}}
    assert told in against_best(sweep, 9, 0.05)


def test_the_summarys_figures_are_those_of_the_models_pages():
    manual = "".join((ROOT / f"docs/{name}-model.md").read_text() for name in ("cancer", "sms"))
    page = "".join(summary())
    rows = re.findall('<th scope="row">(.*?)</th><td>(.*?)</td><td>(.*?)%</td>', page)
    assert len(rows) == 14
    for name, count, share in rows:
        (stated,) = re.findall(rf"\| {unescape(name)}[^|]*\| {count} \| ([\d.]+)%", manual)
        assert float(share) == round(float(stated), 1)
    figures = re.findall(r"\b0\.\d{3}\b", page)
    assert figures and [each for each in figures if each not in manual] == []


def test_without_the_corpora_the_rest_is_written_and_the_gap_named(tmp_path):
    (tmp_path / "sms").mkdir()
    (tmp_path / "sms/SMSSpamCollection").write_text("damaged, so no download is tried")
    done = run("report", "--out", tmp_path / "new/folder", env={"NEARBAYES_DATA_DIR": tmp_path})
    assert done.returncode == 0, done.stderr
    assert "[1/" in done.stderr and "Warning" not in done.stderr
    assert done.stderr.count("checksum") == 1

    page = (tmp_path / "new/folder/report.html").read_text(encoding="utf-8")
    for told in (page, done.stderr):
        assert re.search("Left out for lack of the SMS Spam Collection: SMS: .*Zipf", told)
    first, _, *titles = re.findall("<h2>(.*?)</h2>", page)
    assert first == "Summary"
    assert len(titles) == 10 and not any("SMS" in title for title in titles)
    assert set(re.findall('(?:src|href)="(#|[^,"]*)', page)) == {"#", "data:image/png;base64"}
    assert str(tmp_path) not in page


def test_out_must_be_a_folder(tmp_path):
    (tmp_path / "file").touch()
    done = run("report", "--out", tmp_path / "file")
    assert done.returncode == 2 and "is a file" in done.stderr
