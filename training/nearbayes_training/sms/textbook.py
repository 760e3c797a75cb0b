"""Fitting the textbook SMS model."""

from typing import Any

import nltk
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from nearbayes.core import textbook_features as chain
from nearbayes.core.sms import TEXTBOOK_FEATURES, feature_function


def textbook_pipeline() -> Any:
    """Unfitted. Fetches NLTK's data if it is missing."""
    try:
        chain.load_data()
    except LookupError:
        nltk.download(list(chain.NLTK_DATA), quiet=True)
    features = feature_function(TEXTBOOK_FEATURES)  # names the data if that failed
    vectoriser = CountVectorizer(analyzer=features, min_df=2, max_features=4000)
    return make_pipeline(vectoriser, TfidfTransformer(), MultinomialNB())
