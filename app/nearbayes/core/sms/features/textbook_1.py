"""A textbook `pipeline.joblib` from 0.2.0 finds its features under this name."""

from nearbayes.core.sms.textbook import textbook_features as textbook_features
