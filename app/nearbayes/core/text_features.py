"""Stored `pipeline.joblib` files find their features under this name."""

from nearbayes.core.sms.features.words_and_links_1 import text_features as text_features
