"""A `pipeline.joblib` from 0.1.0 finds its features under this name."""

from nearbayes.core.sms.released.words import text_features as text_features
