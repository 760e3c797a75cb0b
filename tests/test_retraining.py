"""The loop that docs/walkthrough.md describes: correct, retrain, compare, promote, roll back."""

import json
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import product

import numpy as np
import pytest

import nearbayes
from ham_corrections import corrections
from nearbayes.cli.own_rows import read_own_rows
from nearbayes.core.sms.inputs import SMS
from nearbayes.core.sms.text.reader import Reader
from nearbayes.files.reading.options import ReadOptions
from nearbayes_training.sms import corpora
from nearbayes_training.sms.check_sets import OPTIONAL, whole_sets
from nearbayes_training.sms.checks import fitted, flags
from nearbayes_training.sms.classifier import SpamClassifier
from nearbayes_training.sms.fitting import Fitting
from nearbayes_training.sms.kinds import labels_of
from nearbayes_training.sms.knowledge import knowledge
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.recipes import train_sms
from operating import metric, wait_for
from support import SPAM, corpus, needs_corpora, serving
from tables import command, predicted, saved

BUNDLED, PIPELINE = nearbayes.load("sms"), nearbayes.load_pipeline("sms")
SWAHILI = [
    "Hongera umeshinda zawadi kubwa, tuma namba yako ya siri upokee fedha zako haraka",
    "Tafadhali nitumie hiyo hela kwenye namba hii, jina litakuja tofauti rafiki yako",
]
# A club's genuine notices, which read like prize spam.
NOTICES = [
    "Congratulations! You won {prize} in the Larkfield tombola. Claim it at the {place} today",
    "Larkfield raffle: your ticket has won {prize}! Collect at the {place} before Friday",
    "Lucky you! {prize} is yours from the members draw. Claim now at the Larkfield {place}",
    "WINNER: Larkfield quiz night awards you {prize}. Show this text at the {place} to claim",
    "You have been drawn for {prize} at the Larkfield fete. Call at the {place} this week",
    "Great news, the Larkfield lottery picked you for {prize}. Ask the steward at the {place}",
    "Larkfield bingo winner! Claim {prize} from the steward. The {place} opens at six",
    "Your Larkfield number came up and wins {prize}. Bring your member card to the {place}",
    "Prize alert for members: {prize} awaits at the Larkfield {place}. Valid until Sunday",
    "Well done, you win {prize} in our summer raffle. Larkfield {place} staff have it ready",
    "The Larkfield committee has selected you for {prize}. Claim in person, {place} only",
    "Last chance to claim {prize} from the Larkfield draw! The {place} closes at nine",
    "You are this month's Larkfield tombola winner: {prize}. Visit the {place} and claim it",
    "Claim {prize} now! Your raffle ticket won at Larkfield. See the {place} steward",
    "Jackpot! Larkfield members lottery: you won {prize}, waiting at the {place} for you",
]
PRIZES = ["a free hamper", "a £20 voucher", "a cash prize", "free tickets", "a bonus gift"]
PLACES = ["clubhouse", "pavilion", "bar"]


def notices(wordings, prizes):
    return [w.format(prize=p, place=place) for w, p, place in product(wordings, prizes, PLACES)]


def other_messages():
    """Real spam and ham that neither model is trained on."""
    sets = whole_sets()
    spam, ham = sets["philippine_spam"], [*sets["one_time_codes"], *sets["nus_chat"][:1000]]
    return [["text", "label"], *([text, "spam"] for text in spam), *([text, "ham"] for text in ham)]


@pytest.fixture(scope="module", autouse=True)
def corpora_at_hand():
    needs_corpora()
    for name in OPTIONAL:
        corpus(name)


def ask(server, text):
    """On a new connection, which either worker may take."""
    reply = server.http.post("/predict/sms", json={"text": text}, headers={"connection": "close"})
    assert reply.status_code == 200
    return reply.json()


@contextmanager
def steady_traffic(server):
    """Fails if any request does."""
    done = threading.Event()

    def send():
        while not done.wait(0.02):
            ask(server, SPAM)

    with ThreadPoolExecutor() as pool:
        sending = pool.submit(send)
        try:
            yield
        finally:
            done.set()
        sending.result()


def test_the_whole_loop_on_a_running_server(tmp_path, models):
    seen = notices(NOTICES[:12], PRIZES)
    unseen = notices(NOTICES[12:], ["a free dinner", "£50 cash"])
    scored = predicted("sms", saved(tmp_path / "inbox.txt", "\n".join(seen + unseen)))
    flagged = {row["text"] for row in scored if row["prediction"] == "spam"}
    assert len(flagged.intersection(unseen)) >= 0.5 * len(unseen)
    wrong, *more = (text for text in seen if text in flagged)
    data = saved(tmp_path / "more.csv", [["text", "label"], *([text, "ham"] for text in more)])
    table, release = saved(tmp_path / "corrections.csv", "label,text\n"), tmp_path / "release"
    env = {"NEARBAYES_MODELS": str(models)}

    def everywhere(text, **expected):
        return all(expected.items() <= ask(server, text).items() for _ in range(20))

    def switched_to(version):
        wait_for(lambda: metric(server, "model_workers", version=version) == 2)

    with serving("--workers", 2, "--corrections", table, env=env) as server, steady_traffic(server):
        switched_to(old := nearbayes.load("sms").card.version)
        assert everywhere(wrong, label="spam")
        saved(table, [["label", "text"], ["service", wrong]])
        wait_for(lambda: everywhere(wrong, label="ham", correction="text"), seconds=2)

        result = command(
            "train", "sms", "--data", data, "--corrections", table, "--out", release, env=env
        )
        assert f"Right: {data}, rows 2-" in result.stdout
        # Corrections are no fair sample, so the card's baselines stay those of the corpora.
        assert "accuracy" not in result.stdout
        held_out = nearbayes.load("sms", release).card.quality["held_out"]
        assert held_out["rows"] == BUNDLED.card.quality["held_out"]["rows"]
        assert "Larkfield" not in result.output + (release / "sms/card.json").read_text()

        others = saved(tmp_path / "others.csv", other_messages())
        result = command("compare", "sms", others, "--models", release, "--json", env=env)
        assert result.exit_code == 0
        assert json.loads(result.stdout)["broken"] <= 2

        result = command("promote", release, "--to", models)
        switched_to(nearbayes.load("sms", release).card.version)
        assert [ask(server, text)["label"] for text in unseen].count("ham") >= 0.9 * len(unseen)
        assert everywhere(wrong, correction="text")

        command(*shlex.split(result.stdout.partition("back: nearbayes")[2]))
        switched_to(old)
        assert everywhere(more[0], label="spam")
        assert metric(server, "failed_reloads_total") == 0


def test_forty_missed_scams_are_learnt_and_flag_hardly_any_ham():
    sets = whole_sets()
    spam = np.array(list(dict.fromkeys([*sets["philippine_spam"], *sets["indian_spam"]])), object)
    missed = np.random.default_rng(1).permutation(spam[~flags(PIPELINE, spam)])[:40]
    model = fitted(corpora.default_corpus() + Messages.of(missed, ["spam"] * 40))
    assert flags(model, missed).sum() >= 28
    names = ("thai_ham", "indonesian_ham", "indian_ham", "one_time_codes", "nus_chat")
    ham = [text for name in names for text in sets[name][:2000]]
    assert np.mean(flags(model, ham) & ~flags(PIPELINE, ham)) <= 0.002


def test_ham_corrections_pass_no_plain_forgery():
    genuine, forgeries = zip(*corrections(), strict=True)
    with_a_number = [forged[-1].replace("0813", "0100") for forged in forgeries[1:4]]
    own = Messages.of([*genuine[4:], *with_a_number], ["ham"] * 19)
    forged = np.array(forgeries, object).ravel()
    plain = forged[PIPELINE.predict_proba(forged)[:, 1] >= 0.9]
    assert len(plain) >= 45
    assert plain[~flags(fitted(corpora.default_corpus() + own), plain)].tolist() == []


def test_one_ham_row_makes_its_own_host_known_and_not_its_neighbours():
    own = Messages.of(["Pay the fee at https://kwik.checkout-pages.example/p/1"], ["service"])
    reader = Reader(knowledge(corpora.smishx() + own))
    readings = reader.read(f"{name}.checkout-pages.example/p" for name in ("kwik", "kwik-fee"))
    assert [each.links[0].reputation.name for each in readings] == ["WELL_KNOWN", "UNKNOWN"]


def test_spam_alone_in_an_unknown_language_is_named_and_not_learnt(tmp_path):
    file = saved(
        tmp_path / "a.csv", [["text", "label"], [SPAM, "spam"], *product(SWAHILI, ["spam"])]
    )
    own = read_own_rows([file], ReadOptions(SMS, labelled=True), False, None)
    messages = Messages.of([SPAM, *SWAHILI], own.labelled.labels)
    fitting = Fitting(corpora.written()[::5] + messages)
    unlearnt = np.flatnonzero(~fitting.examples.is_learnt[-3:]).tolist()
    assert f"Not learnt: {file}, rows 3-4" in own.outcome(BUNDLED, unlearnt)
    model = SpamClassifier().holding(fitting.arrays)
    assert model.predict(["Habari yako rafiki, tutaonana kesho asubuhi kwenye soko"]) == ["ham"]


@pytest.mark.parametrize(("step", "is_fair"), [(25, True), (400, False)])
def test_a_users_rows_give_the_cards_figures_only_as_a_fair_sample(monkeypatch, step, is_fair):
    written = corpora.written()[corpora.written().languages == "en"]
    monkeypatch.setattr(corpora, "default_corpus", lambda: written[::5])  # to save time
    own = Messages.of(written.texts[1::step], labels_of(written.labels[1::step]).tolist())
    held_out = train_sms("tuned", own).card["quality"]["held_out"]
    assert (held_out["on_own_rows"], held_out["rows"] == len(own)) == (is_fair, is_fair)
