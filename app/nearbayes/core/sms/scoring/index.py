"""Finding many keys at once in a vocabulary: a perfect hash, which NumPy can probe in one pass."""

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.sms.text.tokens import Keys, Places

_STEP = np.uint64(0x9FB21C651E98DF26)  # It is even, so that every multiplier is odd.
_UNKNOWN = np.zeros(1, np.intp)


def _multipliers(salts: NDArray[np.uint16]) -> Keys:
    return (salts.astype(np.uint64) + 1) * _STEP + 1


class KeyIndex:
    """A key's top bits choose a bucket, whose multiplier sends each of its keys to a free slot.

    The first key is 0, and stands for all unknown ones. `salts` name the multipliers.
    """

    def __init__(self, keys: Keys, salts: NDArray[np.uint16]) -> None:
        self._keys, self._multipliers = keys, _multipliers(salts)
        self._bucket_shift = np.array(65 - len(salts).bit_length(), np.uint64)
        self._slot_shift = np.array(self._bucket_shift - 2)  # A bucket has four slots.
        self._numbers = np.zeros(4 * len(salts), np.int32)
        self._numbers[self._slots(keys[1:])] = np.arange(1, len(keys))

    def find(self, keys: Keys) -> Places:
        numbers = self._numbers.take(self._slots(keys)).astype(np.intp)
        np.putmask(numbers, self._keys.take(numbers) != keys, _UNKNOWN)
        return numbers

    def _slots(self, keys: Keys) -> Places:
        multipliers = self._multipliers.take((keys >> self._bucket_shift).view(np.intp))
        slots: Places = (keys * multipliers >> self._slot_shift).view(np.intp)
        return slots


def find_salts(keys: Keys) -> NDArray[np.uint16]:
    """Every bucket tries the next salt until its keys land in slots that no other key has."""
    bits = max((len(keys) // 3).bit_length(), 2)
    salts, taken = np.zeros(1 << bits, np.uint16), np.zeros(4 << bits, bool)
    keys = keys[1:]
    homes = (keys >> np.uint64(64 - bits)).astype(np.intp)
    sizes = np.bincount(homes)[homes]
    for size in np.unique(sizes)[::-1]:  # The fullest go first, while there is room.
        waiting, buckets = keys[sizes == size], homes[sizes == size]
        while len(waiting):
            slots = (waiting * _multipliers(salts[buckets]) >> np.uint64(62 - bits)).astype(np.intp)
            clashes = taken[slots] | (np.bincount(slots)[slots] > 1)
            retry = np.isin(buckets, buckets[clashes])
            taken[slots[~retry]] = True
            salts[buckets[retry]] += 1
            waiting, buckets = waiting[retry], buckets[retry]
    return salts
