"""`--classic`: takes away what the engine does better than AnkiConnect, so that tests meet its faults."""

import importlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from ..host import Session
from ..library import require_note_type
from ..paths import safe_path
from ..registry import action
from ..v6.actions import adding, note_types, notes


def imitate_ankiconnect() -> None:
    action("read")(exportPackage)
    action("write")(importPackage)
    action("write")(_ignoring("expected", notes.updateNoteFields))
    action("write")(_ignoring("guid", adding.addNote))
    action("write")(addNotes)
    action("write")(modelTemplateAdd)
    for edit in (
        note_types.updateModelStyling,
        note_types.updateModelTemplates,
        note_types.modelFieldRemove,
        note_types.modelTemplateRemove,
    ):
        action("write")(_in_place(edit))


def addNotes(session: Session, notes: list[Any]) -> Any:
    return adding.addNotes(session, [_without("guid", note) for note in notes])


def modelTemplateAdd(session: Session, modelName: str, template: note_types.NamedTemplate) -> None:
    """A template of that name is overwritten in the library's cache, and saved with the next edit."""
    for cached in require_note_type(session.col, modelName)["tmpls"]:
        if cached["name"] == template["Name"]:
            cached.update(qfmt=template["Front"], afmt=template["Back"])
            return
    note_types.modelTemplateAdd(session, modelName, template)


def exportPackage(session: Session, deck: str, path: str, includeSched: bool = False) -> bool:
    """Before 26.09 this class is Anki's old exporter, which renames note types in the library's cache."""
    deck_id = session.col.decks.id_for_name(deck)
    if deck_id is None:
        return False
    exporter = importlib.import_module("anki.exporting").AnkiPackageExporter(session.col)
    exporter.did, exporter.includeSched = deck_id, includeSched
    exporter.exportInto(str(safe_path(session.col, path)))
    return True


def importPackage(session: Session, path: str) -> bool:
    """Before 26.09 this class is Anki's old importer, which cannot read the default format."""
    importer = importlib.import_module("anki.importing").AnkiPackageImporter
    importer(session.col, str(safe_path(session.col, path))).run()
    return True


def _in_place(handler: Callable[..., None]) -> Callable[..., None]:
    """AnkiConnect edits the cached note type, which an earlier read of the same request has yet to send."""

    @wraps(handler)
    def edit(session: Session, **params: Any) -> None:
        name = params["model"]["name"] if "model" in params else params["modelName"]
        cached = require_note_type(session.col, name)
        handler(session, **params)
        cached.update(require_note_type(session.col, name))

    return edit


def _ignoring(key: str, handler: Callable[[Session, Any], Any]) -> Callable[[Session, Any], Any]:
    @wraps(handler)
    def without_key(session: Session, note: Any) -> Any:
        return handler(session, _without(key, note))

    return without_key


def _without(key: str, note: Any) -> Any:
    return {name: value for name, value in note.items() if name != key} if isinstance(note, dict) else note
