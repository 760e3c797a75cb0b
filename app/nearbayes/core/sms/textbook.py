"""The features `textbook-1`: the classic NLTK chain, kept as the baseline. It must not change."""

import string
from collections.abc import Callable
from functools import cache

from nearbayes.core.errors import ModelError
from nearbayes.core.folder import Arrays
from nearbayes.core.sms.term_table import TermTable

try:
    import nltk
    from sklearn.feature_extraction.text import CountVectorizer
except ImportError:
    raise ModelError("A textbook SMS model needs nearbayes's `train` extra") from None

FEATURES = "textbook-1"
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
    """Read all of NLTK's data now, so that no request does."""
    try:
        textbook_features("loading every resource")
    except LookupError:
        command = f"python -m nltk.downloader {' '.join(NLTK_DATA)}"
        raise ModelError(f"A textbook SMS model needs NLTK's data. Run: {command}") from None


def scorer(arrays: Arrays) -> TermTable:
    load_data()
    return TermTable(arrays, textbook_features)


def textbook_features(text: str) -> list[str]:
    """Lemmas of stems, and pairs of them, with repeats."""
    stop_words, tagger = _resources()
    words = map(str.lower, nltk.word_tokenize(text.translate(_PUNCTUATION_TO_SPACES)))
    stems = [_stem(word) for word in words if word not in stop_words and len(word) >= 3]
    lemmas = [_lemmatise(stem, "v" if tag[0] == "V" else "n") for stem, tag in tagger.tag(stems)]
    return _ngrams(" ".join(lemmas))
