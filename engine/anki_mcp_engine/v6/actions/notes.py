from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from anki.collection import Collection
from anki.models import NotetypeDict
from anki.notes import Note, NoteId
from anki.utils import ids2str, split_fields

from ...errors import EngineError, InvalidParamsError
from ...host import Session
from ...library import card_ids_by_note, column_by_id, database, require_note
from ...registry import action


class _WithId(TypedDict):
    id: NoteId


class _WithExpected(_WithId, total=False):
    # Ours: the text that the caller last saw. AnkiConnect ignores it.
    expected: dict[str, str]


class FieldsEdit(_WithExpected):
    fields: dict[str, str]


class NoteEdit(_WithId, total=False):
    fields: dict[str, str]
    tags: Any


@action("read")
def findNotes(session: Session, query: str | None = None) -> list[NoteId]:
    return [] if query is None else list(session.col.find_notes(query))


@action("read")
def notesInfo(
    session: Session, notes: list[NoteId] | None = None, query: str | None = None
) -> list[dict[str, Any]]:
    if query is not None:
        notes = findNotes(session, query)
    if notes is None:
        raise InvalidParamsError('Must provide either "notes" or a "query"')
    col, card_ids = session.col, card_ids_by_note(session.col, notes)
    found = {}
    for note_id, type_id, mod, tags, fields in database(col).all(
        f"select id, mid, mod, tags, flds from notes where id in {ids2str(notes)}"
    ):
        if note_type := col.models.get(type_id):
            found[note_id] = {
                "noteId": note_id,
                "profile": session.profile,
                "tags": col.tags.split(tags),
                "fields": describe_fields(note_type, split_fields(fields)),
                "modelName": note_type["name"],
                "mod": mod,
                "cards": card_ids[note_id],
            }
    return [found.get(note_id, {}) for note_id in notes]


@action("read")
def notesModTime(session: Session, notes: list[NoteId]) -> list[dict[str, int]]:
    times = column_by_id(session.col, "notes", "mod", notes)
    return [{"noteId": note_id, "mod": times[note_id]} if note_id in times else {} for note_id in notes]


@action("write")
def updateNoteFields(session: Session, note: FieldsEdit) -> None:
    session.col.update_note(edited_note(session.col, note))


@action("write")
def updateNote(session: Session, note: NoteEdit) -> None:
    refuse_attachments(note)
    if "fields" not in note and "tags" not in note:
        raise InvalidParamsError('Must provide a "fields" or "tags" property.')
    updateNoteFields(session, {"id": note["id"], "fields": note.get("fields", {})})
    stored = require_note(session.col, note["id"])
    tags = note.get("tags", stored.tags)
    if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
        raise InvalidParamsError("Must provide tags as a list of strings")
    stored.tags = tags
    session.col.update_note(stored)


@action("write")
def deleteNotes(session: Session, notes: list[NoteId]) -> None:
    session.col.remove_notes(notes)


def edited_note(col: Collection, edit: FieldsEdit) -> Note:
    refuse_attachments(edit)
    stored = require_note(col, edit["id"])
    for name, value in edit["fields"].items():
        if name not in stored:  # Unlike adding, this heeds letter case.
            continue
        if edit.get("expected", {}).get(name, stored[name]) != stored[name]:
            raise EngineError(f"field was edited meanwhile: {name} of note {stored.id}")
        stored[name] = value
    return stored


def describe_fields(note_type: NotetypeDict, values: Iterable[str]) -> dict[str, dict[str, Any]]:
    return {
        field["name"]: {"value": value, "order": field["ord"]}
        for field, value in zip(note_type["flds"], values, strict=False)
    }


def field_values(lowercase_names: Iterable[str], values: Mapping[str, str]) -> list[str]:
    """Matches names in any letter case, and drops those that the note type lacks."""
    by_name = {name.lower(): value for name, value in values.items()}
    return [by_name.get(name, "") for name in lowercase_names]


def refuse_attachments(note: Mapping[str, object]) -> None:
    if any(note.get(kind) for kind in ("audio", "video", "picture")):
        raise InvalidParamsError("media cannot be attached to a note: store it with storeMediaFile")
