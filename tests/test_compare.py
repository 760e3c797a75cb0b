import csv
import json

import numpy as np
import pytest
from scipy.stats import binomtest

from nearbayes.core.comparison import changes, verdict
from operating import publish
from support import SPAM, run
from tables import SAMPLES, command, predicted, saved

DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday tomorrow".split()
ROWS = [
    ["id", "text", "label"],
    ["a", "no label", ""],
    *([f"s{n}", SPAM, "scam"] for n in range(3)),
    *([f"h{n}", f"=see you {day}", "personal"] for n, day in enumerate(DAYS)),
]


@pytest.fixture(scope="module")
def flags_all(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    publish(folder, "sms", 0.0)
    publish(folder, "cancer", 0.0)
    return folder


def test_a_worse_model_exits_1_and_its_changed_rows_are_written(tmp_path, flags_all):
    file, output = saved(tmp_path / "a.csv", ROWS), tmp_path / "changed.csv"
    result = command("compare", "sms", file, "--models", flags_all, "--json", "--output", output)
    report = json.loads(result.stdout)
    assert (result.exit_code, report["verdict"], report["broken"]) == (1, "worse", 8)
    assert report["by_label"]["ham"] == report["by_category"]["personal"]
    assert (report["old"]["accuracy"], report["new"]["recall"]) == (1, 1)
    changed = list(csv.DictReader(output.read_text().splitlines()))
    assert [(row["id"], row["row"]) for row in changed] == [(f"h{n}", f"{n + 6}") for n in range(8)]
    first = changed[0]
    assert (first["old_prediction"], first["prediction"]) == ("ham", "spam")
    assert first["text"] == "'=see you Monday"


def test_the_old_model_is_the_served_one(tmp_path, flags_all, models):
    arguments = "compare", "sms", saved(tmp_path / "a.csv", ROWS), "--models", models
    assert "Verdict: no clear difference" in command(*arguments).stdout
    result = command(*arguments, env={"NEARBAYES_MODELS": str(flags_all)})
    assert result.exit_code == 0
    assert "Verdict: better. The new sms model fixes 8 rows and breaks 0." in result.stdout


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "xlsx"])
def test_a_few_changed_rows_are_noise(tmp_path, flags_all, ending):
    file, output = saved(tmp_path / "a.csv", SAMPLES[:3]), tmp_path / f"changed.{ending}"
    assert command("compare", "cancer", file, "--models", flags_all, "-o", output).exit_code == 0
    assert [row["id"] for row in predicted("cancer", output)] == ["1101"]


def test_near_copies_count_once(tmp_path, flags_all, models):
    templates = "see you at {}", "running {} minutes late"
    copies = [[template.format(n), "ham"] for template in templates for n in range(2, 22)]
    missed = [[f"lunch on {day}?", "scam"] for day in DAYS[:3]]
    file = saved(tmp_path / "a.csv", [["text", "label"], *copies, *missed])
    arguments = "compare", "sms", file, "--models", models, "--against", flags_all, "--json"
    result = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1})
    report = json.loads(result.stdout)
    assert (report["verdict"], report["fixed"], report["broken"]) == ("no clear difference", 2, 3)
    assert (report["rows"], report["old_wrong"], report["near_copies"]) == (43, 40, 38)
    assert "numpy" in result.stderr
    assert "scipy" not in result.stderr


def test_bad_rows_close_the_gate(tmp_path, flags_all):
    file = saved(tmp_path / "a.csv", [*SAMPLES[:2], *[["1", "11", *SAMPLES[1][2:]]] * 59])
    result = command("compare", "cancer", file, "--models", flags_all)
    assert result.exit_code == 1
    assert "Left out 59 bad rows" in result.stderr
    skipping = command("compare", "cancer", file, "--models", flags_all, "--skip-bad-rows")
    assert skipping.exit_code == 0


def test_an_empty_live_folder_stands_for_the_bundled_model(tmp_path, flags_all):
    (live := tmp_path / "live").mkdir()
    file = saved(tmp_path / "a.csv", ROWS)
    result = command("compare", "sms", file, "--models", flags_all, "--against", live)
    assert "Verdict: worse" in result.stdout
    assert "the bundled one is used" in result.stderr


def test_the_bundled_model_never_stands_in_for_the_new_one(tmp_path):
    publish(tmp_path, "cancer", 0.5)
    result = command("compare", "sms", saved(tmp_path / "a.csv", ROWS), "--models", tmp_path)
    assert result.exit_code == 2


@pytest.mark.parametrize(("fixed", "broken"), [(0, 5), (3, 9), (40, 25), (100_000, 100_900)])
def test_the_chance_is_scipys(fixed, broken):
    old_right = np.arange(fixed + broken) < broken
    expected = binomtest(broken, fixed + broken, alternative="greater").pvalue
    assert changes(old_right, ~old_right)["p_worse"] == pytest.approx(expected)


def test_fewer_false_alarms_do_not_hide_the_loss_of_a_rare_label():
    row = np.arange(1000)
    positive = row < 20
    assert verdict(positive, row < 950, row >= 10) == "worse"
    assert verdict(positive, row >= 10, row < 950) == "worse"  # far more errors in all


def test_equally_good_models_are_seldom_called_worse():
    random = np.random.default_rng(0)
    verdicts = [verdict(*(random.random((3, 2000)) < [[0.2], [0.95], [0.95]])) for _ in range(400)]
    assert 0 < verdicts.count("worse") < 0.08 * len(verdicts)
