"""One named entry in Edit > Undo, which gathers all the changes made for one purpose."""

import re

from anki.collection import Collection, OpChanges
from anki.errors import InvalidInput

from ..host import Purpose
from ..library import forget_redo
from ..v1.methods.rating_undo import is_rating_latest, rating_step_names


class UndoStep:
    def __init__(self, purpose: Purpose) -> None:
        self.purpose = purpose
        words = re.findall(r"[A-Z]?[a-z]+", purpose.name.removeprefix("engine."))
        self._label = f"{' '.join(words).title()} (anki-mcp)"
        self._entry: int | None = None

    def resume(self, col: Collection) -> None:
        """What the user has done since the last request must stay a step of its own."""
        if col.undo_status().undo != self._label:
            self._entry = None
        self.gather(col)

    def open(self, col: Collection) -> None:
        if self._entry is None:
            self._entry = col.add_custom_undo_entry(self._label)

    def gather(self, col: Collection) -> OpChanges | None:
        """All that the step holds. Nothing if it is gone: Anki empties its history when a change fails."""
        if self._entry is None:
            return None
        if is_rating_latest(col):
            rating_step_names.add(self._label)
        try:
            return col.merge_undo_entries(self._entry)
        except InvalidInput:
            self._entry = None
            return None

    def drop_if_empty(self, col: Collection) -> None:
        """Or the menu would offer to undo a refused note, or a media file, and do nothing."""
        changes = self.gather(col)
        if changes is not None and not col.op_made_changes(changes):
            col.undo()
            forget_redo(col)
            self._entry = None
