"""The longest texts, of any make-up, with the bundled features and with the earlier ones."""

import tracemalloc

import joblib
import pytest

import nearbayes
from support import ROOT

FOLDERS = [ROOT / "models", ROOT / "tests/released/format-1-tuned"]
UNITS = ["a.", "a ", "ab ", "1.", "a-", "a@", "a.co ", "x. to", "a dot ", "://", "\u0301", "ﷺ", "а"]
LONGEST = [(unit * 10_000)[:10_000] for unit in UNITS]
LONGEST += ["a b c d " + letters * (9992 // len(letters)) for letters in ("xq", "ﬃ", "tox")]


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_longest_texts_get_the_pipelines_answers(folder):
    predictions = nearbayes.load("sms", folder).predict(LONGEST, explain=True)
    expected = joblib.load(folder / "sms/pipeline.joblib").predict_proba(LONGEST)[:, 1]
    assert predictions.probability == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_scam_at_the_very_end_is_still_read(folder):
    scam = " Claim your prize at https://box-redo7.top/a"
    [prediction] = nearbayes.load("sms", folder).predict([scam.rjust(10_000, "\u200b")])
    assert prediction.label == "spam"


@pytest.mark.parametrize("folder", FOLDERS)
def test_memory_does_not_grow_with_a_batch_of_long_texts(folder):
    model = nearbayes.load("sms", folder)
    tracemalloc.start()
    model.predict(["a b c d " + "xq" * 4996] * 8)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000_000


def test_a_huge_batch_is_scored_and_corrected_as_its_parts_are(tmp_path):
    (table := tmp_path / "corrections.csv").write_text("label,host\nscam,h3.example\n")
    model = nearbayes.load("sms", corrections=table)
    texts = [f"See h{number}.example/r" if number % 2 else "🎉" for number in range(7)]
    assert model.predict(texts * 1500).records() == model.predict(texts).records() * 1500
