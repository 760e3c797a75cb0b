"""The rows to which two models give different labels, as a table."""

from collections.abc import Iterable
from itertools import compress
from operator import ne
from pathlib import Path
from typing import Any

from nearbayes.core.predictor import Predictions
from nearbayes.files.labelled import Labelled
from nearbayes.files.reading.sources import text_of
from nearbayes.files.results import WRITERS, Results, replacing
from nearbayes.files.table import Chunk

_ADDED = ("row", "old_prediction", "old_probability", "prediction", "probability", "warnings")


class ChangedRows:
    def __init__(self) -> None:
        self._header: list[str] = []
        self._scored: list[tuple[Chunk, Results]] = []

    def add(self, rows: Labelled, old: Predictions[Any], new: Predictions[Any]) -> None:
        origin = rows.origin
        assert origin is not None
        self._header = [f"input_{name}" if name in _ADDED else name for name in origin.header]
        has_changed = list(map(ne, old.flagged, new.flagged))
        if not any(has_changed):
            return

        def changed(column: Iterable[Any]) -> list[Any]:
            return list(compress(column, has_changed))

        places, numbers = changed(origin.places), changed(origin.numbers)
        cells: list[Any] = [[column[place] for place in places] for column in origin.chunk.cells]
        # The writers know the columns of one prediction, so the others go with the file's own.
        cells += [numbers, changed(old.labels), changed(old.probability)]
        texts = [list(map(text_of, column)) for column in cells]
        chunk = Chunk(numbers, cells, texts, typed=True, errors={}, inputs=None)
        results = {
            "prediction": changed(new.labels),
            "probability": changed(new.probability),
            "warnings": changed(new.warnings),
        }
        self._scored.append((chunk, results))

    def write(self, path: Path) -> None:
        with replacing(path) as file:
            WRITERS[path.suffix.lower()](file, [*self._header, *_ADDED], self._scored)
