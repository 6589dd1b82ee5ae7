"""The note editors that are open, in any window. Each holds text that the collection may not have yet."""

import time
from threading import Event
from typing import Any
from weakref import WeakSet

from anki.notes import NoteId
from aqt import gui_hooks
from aqt.qt import sip

from .threads import PATIENCE_SECONDS, BusyError, on_main

Editor = Any
"""Anki has two kinds with no common base: the usual one holds a `note`, the experimental one a `nid`."""

_CLOSE_POLL_SECONDS = 0.05
_editors: WeakSet[Editor] = WeakSet()


def watch_editors() -> None:
    gui_hooks.editor_did_init.append(_editors.add)


def open_editors() -> list[Editor]:
    return [editor for editor in _editors if note_id_in(editor) is not None]


def note_id_in(editor: Editor) -> NoteId | None:
    """It is 0 for a draft."""
    if editor.web is None or sip.isdeleted(editor.web):
        return None
    note = getattr(editor, "note", None)
    note_id: NoteId | None = note.id if note else getattr(editor, "nid", None)
    return note_id


def as_initiator(editor: Editor) -> object:
    """What Anki must take for the source of a change, so that it does not reload this editor's note."""
    # The experimental kind goes by its widget. Its draft is not spared, as its choosers must see new decks.
    return editor.web.parentWidget() if getattr(editor, "nid", None) else editor


def save_editors() -> None:
    """Returns once Anki has what was typed. An editor otherwise saves only after a pause in the typing."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    saving = on_main(lambda: {editor: _start_saving(editor) for editor in open_editors()})
    for editor, saved in saving.items():
        # One that closes meanwhile saves itself, and never answers.
        while not saved.wait(_CLOSE_POLL_SECONDS) and note_id_in(editor) is not None:
            if time.monotonic() > deadline:
                raise BusyError


def _start_saving(editor: Editor) -> Event:
    saved = Event()
    editor.call_after_note_saved(saved.set, keepFocus=True)
    return saved
