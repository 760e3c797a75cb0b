"""Stored `pipeline.joblib` files find their features under this name."""

from nearbayes.core.sms.features.textbook_1 import textbook_features as textbook_features
