"""Fitting the textbook SMS model."""

from typing import Any

import nltk
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from nearbayes.core.errors import ModelError
from nearbayes.core.sms.inputs import texts_of
from nearbayes.core.sms.textbook import NLTK_DATA, load_data, textbook_features


def textbook_pipeline() -> Any:
    """Unfitted. Fetches NLTK's data if it is missing."""
    try:
        load_data()
    except ModelError:
        nltk.download(list(NLTK_DATA), quiet=True)
        load_data()
    vectoriser = CountVectorizer(analyzer=textbook_features, min_df=2, max_features=4000)
    return make_pipeline(
        FunctionTransformer(texts_of), vectoriser, TfidfTransformer(), MultinomialNB()
    )
