"""Packing the languages' tables into the arrays that the server's `Tables` reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearbayes.core.folder import Arrays
from nearbayes.core.sms.scoring.tables import SCALE
from nearbayes_training.sms.bayes import Table
from nearbayes_training.sms.languages import MAIN, Votes

_GREATEST = 255  # Times SCALE, this still fits 16 bits.


def pack(votes: Votes, tables: dict[int, Table], languages: int) -> Arrays:
    is_known = np.zeros((languages, len(votes.homes)), bool)
    for language, table in tables.items():
        is_known[language, table.terms] = True
    # A term's first row also serves the languages that lack it: the main one's, or its home's.
    first = np.where(is_known[MAIN], MAIN, votes.homes)
    is_further = is_known & (np.arange(languages)[:, None] != first)
    offsets = is_further.cumsum(axis=0, dtype=np.uint8) * is_further
    row_counts = is_further.sum(axis=0, dtype=np.uint8) + np.uint8(1)
    first_rows = row_counts.cumsum(dtype=np.intp) - row_counts

    kinds = next(iter(tables.values())).log_likelihoods.shape[1]
    weights = np.zeros((row_counts.sum(), kinds + 1), np.int16)
    for language, table in tables.items():
        rows = np.column_stack([table.log_likelihoods * table.idf[:, None], table.idf**2])
        places = first_rows[table.terms] + offsets[language, table.terms]
        weights[places] = np.round(rows.clip(-_GREATEST, _GREATEST) * SCALE)
    return vars(votes) | {"row_counts": row_counts, "weights": weights} | patterns_of(offsets.T)


def patterns_of(offsets: NDArray[Any]) -> Arrays:
    """From each term's offset in each language, the few distinct patterns and each term's own."""
    as_bytes = np.ascontiguousarray(offsets).view(f"V{offsets.shape[1]}").ravel()
    _, firsts, patterns = np.unique(as_bytes, return_index=True, return_inverse=True)
    return {"offsets": offsets[firsts], "patterns": patterns.astype(np.int32)}
