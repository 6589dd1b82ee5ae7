"""Anki's stock note types, whose names depend on the collection's language."""

from collections.abc import Sequence
from enum import Enum

from anki.collection import Collection
from anki.notes import Note


class Stock(Enum):
    """The values are Anki's `originalStockKind`."""

    BASIC = 1
    REVERSED = 2
    OPTIONAL_REVERSED = 3
    TYPE_IN = 4
    CLOZE = 5
    IMAGE_OCCLUSION = 6


class StockNotes:
    def __init__(self, col: Collection) -> None:
        self._col = col
        self._types = {Stock(note_type["originalStockKind"]): note_type for note_type in col.models.all()}

    def new(self, kind: Stock, fields: Sequence[str], tags: Sequence[str]) -> Note:
        """An unsaved note. Fields past those given stay empty."""
        note = self._col.new_note(self._types[kind])
        note.fields[: len(fields)] = fields
        note.tags = list(tags)
        return note
