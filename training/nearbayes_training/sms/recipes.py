"""The two SMS recipes, from messages to a model with its card."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from nearbayes.core import text_features
from nearbayes.core.quality import quality
from nearbayes_training.export import TrainedModel
from nearbayes_training.sms import corpora
from nearbayes_training.sms.estimators import KindsNaiveBayes
from nearbayes_training.sms.messages import Messages


def train_sms(recipe: str, own: Messages | None = None, alone: bool = False) -> TrainedModel:
    """Train on the default corpora and a user's `own` messages, or on those `alone`."""
    m = own if alone else corpora.collection() + corpora.smishx() + corpora.written()
    if own is not None and not alone:
        m += own

    def fit(m):
        v = TfidfVectorizer(analyzer=text_features.text_features, min_df=2)
        return make_pipeline(v, KindsNaiveBayes(0.05)).fit(m.texts, m.labels)

    test = np.arange(len(m)) % 5 == 0
    held = quality(m.spam[test], fit(m[~test]).predict_proba(m.texts[test])[:, 1], 0.5)
    p = fit(m)
    nb = p[-1]
    order = np.argsort(nb.spam_, kind="stable")
    arrays = {
        "terms": np.frombuffer("\n".join(p[0].get_feature_names_out()).encode(), np.uint8),
        "idf": p[0].idf_,
        "log_likelihoods": nb.bayes_.feature_log_prob_[order].T,
        "log_priors": nb.bayes_.class_log_prior_[order],
        "ham_kinds": np.array((~nb.spam_).sum()),
        "categories": np.array(
            [{"ham": "personal", "spam": "scam"}.get(x, x) for x in nb.labels_[order]]
        ),
        "sigmoid": np.array(nb.sigmoid),
    }
    card = dict(
        name="sms",
        recipe=recipe,
        features=text_features.NAME,
        threshold=0.5,
        parameters={},
        data=[],
        training_rows_public=own is None,
        quality={"held_out": {"method": "every fifth text", **held}},
        intended_use="",
        limits=[],
    )
    return TrainedModel(p, arrays, card, m.texts[:2000].tolist())
