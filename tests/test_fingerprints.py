import tracemalloc

import nearbayes
from nearbayes_training.cancer.recipes import train_cancer
from nearbayes_training.fingerprints import fingerprint_of


def test_the_same_rows_keep_the_fingerprint_that_was_published():
    (source,) = train_cancer("textbook").card["data"]
    assert source.fingerprint == nearbayes.load("cancer").card.data[0].fingerprint == "2b534869"


def test_a_short_row_takes_little_memory():
    tracemalloc.start()
    try:
        fingerprint_of(range(10_000), ["ham"] * 10_000)
        assert tracemalloc.get_traced_memory()[1] < 300 * 10_000
    finally:
        tracemalloc.stop()
