"""The served models' figures, from their cards, and what each was measured on."""

from collections.abc import Iterator

from nearbayes.core.loading import load
from nearbayes_training.report.page import paragraph, table

_SPAM = {
    "smishx_scams": "SmishX scams",
    "smishx_adverts": "SmishX adverts",
    "philippine_spam": "Philippine spam",
    "thai_scams": "Thai scams",
    "thai_adverts": "Thai adverts",
    "indonesian_scams": "Indonesian scams",
    "indonesian_adverts": "Indonesian adverts",
    "indian_spam": "Indian spam, mostly adverts",
}
_HAM = {
    "smishx_legitimate": "SmishX legitimate texts",
    "one_time_codes": "One-time codes",
    "thai_ham": "Thai notices and codes",
    "indonesian_ham": "Indonesian chat",
    "indian_ham": "Indian ham",
    "nus_chat": "NUS chat that training didn't use",
}


def summary() -> Iterator[str]:
    cancer, sms = load("cancer").card, load("sms").card
    found = cancer.quality["held_out"]
    yield paragraph(
        f"The cancer model has a sensitivity of {found['recall']:.3f}, a specificity of "
        f"{found['specificity']:.3f} and an AUC of {found['auc']:.3f}, in {found['method']}. "
        "These come from the one hospital that it learnt from: it has been measured on no other "
        "source. It is for research and teaching, and is not a diagnostic device."
    )
    checked = sms.quality["transfer"]
    share = {name: each["flagged"] / each["texts"] for name, each in checked.items()}
    weakest = min(_SPAM.keys() & share, key=lambda name: share[name])
    yield paragraph(
        "SmishX is a public set of real scams, adverts and legitimate texts, and NUS is a corpus "
        "of chat from the National University of Singapore. "
        f"The SMS recipe, trained without SmishX, catches {share['smishx_scams']:.0%} of SmishX's "
        f"scams and flags {share['smishx_legitimate']:.0%} of its legitimate texts. Its lowest "
        f"catch below is {share[weakest]:.0%} ({_SPAM[weakest]}). These are real texts from "
        "other sources than its training data. Half of each set fitted a few settings, and only "
        "the other half is counted here. The served model learns SmishX too."
    )
    for outcome, names in (("Spam caught", _SPAM), ("Ham flagged", _HAM)):
        yield table(
            f"{outcome} at the served threshold, {sms.threshold}",
            ["Real texts", "Count", outcome, "Source left out of training"],
            (
                [name, f"{checked[key]['texts']:,}", f"{share[key]:.1%}", _left_out(key)]
                for key, name in names.items()
                if key in checked
            ),
        )
    found = sms.quality["held_out"]
    yield paragraph(
        f"On its own {found['rows']:,} training texts, most of them model-written, its AUC is "
        f"{found['auc']:.3f} ({found['method']}). That says less about new traffic. The figures in "
        "this summary are read from the bundled models' cards. Later sections test in other ways, "
        "so their figures differ."
    )


def _left_out(name: str) -> str:
    return "no" if name == "nus_chat" else "yes"
