import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

import nearbayes
from nearbayes_training.cancer.recipes import train_cancer
from nearbayes_training.export import export
from support import ROOT, free_port, run


def edit_card(**changes):
    def edit(path):
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


def cut_short(path):
    path.write_bytes(path.read_bytes()[:200])


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("card.json", os.remove, "can't be read"),
        ("arrays.npz", os.remove, "can't be read"),
        ("pipeline.joblib", os.remove, "can't be read"),
        ("card.json", cut_short, "damaged"),
        ("arrays.npz", cut_short, "checksum"),
        ("pipeline.joblib", cut_short, "checksum"),
        ("card.json", lambda path: path.write_text("[]"), "damaged"),
        ("card.json", edit_card(format=2), "newer release"),
        ("card.json", edit_card(threshold=0.9), "edited"),
        ("card.json", edit_card(name="sms"), "describes the sms model"),
    ],
)
def test_a_damaged_folder_is_refused_by_name(models, file, damage, cause):
    damage(models / "cancer" / file)
    with pytest.raises(nearbayes.ModelError, match=cause) as refusal:
        nearbayes.load("cancer", models)
    assert str(models / "cancer" / file) in str(refusal.value)


def test_a_damaged_model_stops_start_up(models):
    cut_short(models / "sms/arrays.npz")
    result = run("serve", "--models", models, "--port", free_port())
    assert result.returncode == 1
    assert "sms/arrays.npz" in result.stderr
    assert "Traceback" not in result.stderr


def test_only_an_absent_model_falls_back_to_the_bundled_one(models):
    shutil.rmtree(models / "sms")
    assert nearbayes.load("sms", models).card == nearbayes.load("sms").card
    (models / "sms").symlink_to("gone")
    with pytest.raises(nearbayes.ModelError, match="can't be read"):
        nearbayes.load("sms", models)
    with pytest.raises(nearbayes.ModelError, match="Name the folder above it"):
        nearbayes.load("cancer", models / "cancer")


@pytest.fixture(scope="module")
def trained():
    return train_cancer("textbook")


def test_a_model_whose_two_forms_disagree_is_not_written(models, trained):
    wrong = replace(trained, arrays=trained.arrays | {"malignant": ~trained.arrays["malignant"]})
    with pytest.raises(nearbayes.NearbayesError, match="differ"):
        export(wrong, models / "cancer")
    assert nearbayes.load("cancer", models).card.recipe == "tuned"
    assert sorted(path.name for path in models.iterdir()) == ["cancer", "sms"]


def test_training_replaces_a_model_but_no_other_files(models, trained):
    export(trained, models / "cancer")
    assert nearbayes.load("cancer", models).card.recipe == "textbook"
    (models / "cancer/patients.csv").touch()
    with pytest.raises(nearbayes.NearbayesError, match=r"patients\.csv"):
        export(trained, models / "cancer")


def test_serving_imports_no_training_library():
    program = """
import sys, nearbayes, nearbayes.api.process.server, main
nearbayes.load("sms").predict(["caf\\xe9 at noon.com/x"], explain=True)
print({"sklearn", "scipy", "nltk", "joblib", "disarm", "nearbayes_training"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT / "app", capture_output=True)
    assert result.stdout.splitlines()[-1] == b"set()", result.stderr
