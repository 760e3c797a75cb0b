"""The classic NLTK chain, kept as the baseline. Only a textbook model imports this."""

import string
from collections.abc import Callable
from functools import cache

import nltk
from sklearn.feature_extraction.text import CountVectorizer

NLTK_DATA = ("punkt_tab", "stopwords", "averaged_perceptron_tagger_eng", "wordnet")
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation, " "))
_stem = nltk.PorterStemmer().stem
_lemmatise = nltk.WordNetLemmatizer().lemmatize
_ngrams: Callable[[str], list[str]] = CountVectorizer(
    ngram_range=(1, 2), stop_words="english", strip_accents="unicode"
).build_analyzer()


@cache
def _resources() -> tuple[frozenset[str], nltk.PerceptronTagger]:
    return frozenset(nltk.corpus.stopwords.words("english")), nltk.PerceptronTagger()


def load_data() -> None:
    """Read all of NLTK's data now, so that no request does. Raises LookupError without it."""
    textbook_features("loading every resource")


def textbook_features(text: str) -> list[str]:
    """Lemmas of stems, and pairs of them, with repeats."""
    stop_words, tagger = _resources()
    words = map(str.lower, nltk.word_tokenize(text.translate(_PUNCTUATION_TO_SPACES)))
    stems = [_stem(word) for word in words if word not in stop_words and len(word) >= 3]
    lemmas = [_lemmatise(stem, "v" if tag[0] == "V" else "n") for stem, tag in tagger.tag(stems)]
    return _ngrams(" ".join(lemmas))
