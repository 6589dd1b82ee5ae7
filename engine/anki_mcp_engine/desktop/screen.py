"""Brings Anki's windows up to date after a write, with as little disturbance as it can."""

import copy

from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.operations import on_op_finished

from ..library import database
from .editors import Editor, as_initiator, note_id_in, open_editors


class Screen:
    """What the editors and the reviewer showed before a write."""

    def __init__(self, col: Collection) -> None:
        self._col = col
        self._reviewer = mw.reviewer if mw.state == "review" and mw.reviewer.card else None
        self._editors = {editor: self._shown_in(editor) for editor in open_editors()}
        self._card = self._shown_in_reviewer()

    def update(self, changes: OpChanges) -> None:
        stale = [editor for editor, shown in self._editors.items() if shown != self._shown_in(editor)]
        card_changed = self._card != self._shown_in_reviewer()
        on_op_finished(mw, changes, self._initiator(stale, card_changed))
        if card_changed:
            refresh_reviewer()

    def _initiator(self, stale: list[Editor], card_changed: bool) -> object:
        """Anki reloads all but the one that a change came from. Name the one that the user is busy in."""
        editors = [editor for editor in self._editors if editor not in stale]
        typed_in = [editor for editor in editors if editor.currentField is not None]
        reviewers = [self._reviewer] if self._reviewer and not card_changed else []
        return next(iter([*map(as_initiator, typed_in), *reviewers, *map(as_initiator, editors)]), None)

    def _shown_in(self, editor: Editor) -> object:
        if note_id := note_id_in(editor):
            return self._note(note_id)
        draft = getattr(editor, "note", None)
        return draft and copy.deepcopy(self._col.models.get(draft.mid))

    def _shown_in_reviewer(self) -> object:
        card = self._reviewer and self._reviewer.card
        if not card:
            return None
        return database(self._col).first("select * from cards where id = ?", card.id), self._note(card.nid)

    def _note(self, note_id: int) -> object:
        row = database(self._col).first("select mid, flds, tags from notes where id = ?", note_id)
        return row and (row, copy.deepcopy(self._col.models.get(row[0])))


def refresh_reviewer() -> None:
    """Left alone, it keeps an outdated card until its window gets the focus."""
    if mw.state == "review":
        mw.reviewer.refresh_if_needed()
