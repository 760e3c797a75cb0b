"""The loop that docs/training.md describes: score, correct, train, serve."""

import json
from itertools import product

from nearbayes_training.sms import corpora
from nearbayes_training.sms.transfer import transfer_sets
from support import corpus, serving
from tables import command, predicted, saved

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
    sets = transfer_sets()
    spam, ham = sets["philippine_spam"], [*sets["one_time_codes"], *sets["nus_chat"][:1000]]
    return [["text", "label"], *([text, "spam"] for text in spam), *([text, "ham"] for text in ham)]


def test_corrections_take_effect_and_the_rest_holds(tmp_path):
    for download in (corpora.COLLECTION, corpora.SMISHX, corpora.NUS):
        corpus(download.name)
    for name in ("ph-text-messages.csv", "one-time-codes.txt"):
        corpus(f"sms/{name}")
    others = saved(tmp_path / "others.csv", other_messages())

    seen = notices(NOTICES[:12], PRIZES)
    unseen = notices(NOTICES[12:], ["a free dinner", "£50 cash"])
    scored = predicted("sms", saved(tmp_path / "inbox.txt", "\n".join(seen + unseen)))
    wrong = {row["text"] for row in scored if row["prediction"] == "spam"}
    assert len(wrong.intersection(unseen)) >= 0.5 * len(unseen)

    rows = [["text", "label"], *([text, "ham"] for text in seen if text in wrong)]
    data = saved(tmp_path / "corrections.csv", rows)
    result = command("train", "sms", "--data", data, "--out", tmp_path / "models")
    assert result.exit_code == 0, result.stderr
    new, bundled = next(x for x in result.stdout.splitlines() if "accuracy" in x).split()[1:]
    assert float(new) > 0.9
    assert float(bundled) == 0

    with serving("--models", tmp_path / "models") as server:
        answer = server.http.post(
            "/predict/sms/batch", json={"items": [{"text": text} for text in unseen]}
        )
    labels = [each["label"] for each in answer.json()["predictions"]]
    assert labels.count("ham") >= 0.9 * len(unseen)

    before, after = (
        json.loads(command("evaluate", "sms", others, "--json", *models).stdout)
        for models in ([], ["--models", tmp_path / "models"])
    )
    for measure in ("recall", "specificity", "auc"):
        assert after[measure] >= before[measure] - 0.02, measure
