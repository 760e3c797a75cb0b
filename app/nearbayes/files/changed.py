"""The rows to which two models give different labels, as a table."""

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
        assert rows.origin is not None
        origin, was, now = rows.origin, old.labels, new.labels
        self._header = [f"input_{name}" if name in _ADDED else name for name in origin.header]
        changed = [at for at in range(len(now)) if was[at] != now[at]]
        if not changed:
            return
        added: Any = origin.numbers, was, old.probability, now, new.probability, new.warnings
        numbers, *answers = ([column[at] for at in changed] for column in added)
        places = [origin.places[at] for at in changed]
        cells: list[Any] = [[column[place] for place in places] for column in origin.chunk.cells]
        # The writers know the columns of one prediction, so the others go with the file's own.
        cells += [numbers, *answers[:2]]
        texts = [list(map(text_of, column)) for column in cells]
        chunk = Chunk(numbers, cells, texts, typed=True, errors={}, inputs=None)
        self._scored.append((chunk, dict(zip(_ADDED[3:], answers[2:], strict=True))))

    def write(self, path: Path) -> None:
        with replacing(path) as file:
            WRITERS[path.suffix.lower()](file, [*self._header, *_ADDED], self._scored)
