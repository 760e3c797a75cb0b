import numpy as np
import pytest

from nearbayes.core.sms.scoring.index import KeyIndex, find_salts


# Just under three times a power of two, the table is at its fullest.
@pytest.mark.parametrize("size", [1, 2, 3, 11, 12, 95, 3071, 3072, 49_151, 196_607])
def test_every_key_is_found_and_no_other(size):
    random = np.random.default_rng(size).integers(1, 2**64, 2 * size, np.uint64)
    keys, strangers = np.insert(random[1:size], 0, 0), random[size:]
    index = KeyIndex(keys, find_salts(keys))
    assert index.find(keys).tolist() == list(range(size))
    assert not index.find(strangers).any()
