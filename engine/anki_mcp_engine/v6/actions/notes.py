from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from anki.collection import Collection
from anki.models import NotetypeDict
from anki.notes import Note, NoteId
from anki.utils import ids2str, split_fields

from ...errors import EngineError, InvalidParamsError, MissingError
from ...host import Session
from ...library import column_by_id, database, require_note
from ...registry import action
from .tags import updateNoteTags


class _Identified(TypedDict):
    id: NoteId


class _Guarded(_Identified, total=False):
    # Ours: the text that the caller last saw. AnkiConnect ignores it.
    expected: dict[str, str]


class FieldsEdit(_Guarded):
    fields: dict[str, str]


class NoteEdit(_Identified, total=False):
    fields: dict[str, str]
    tags: Any


class TypeChange(TypedDict, total=False):
    id: NoteId
    modelName: str
    fields: dict[str, str]
    tags: list[str]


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
    col, db, ids = session.col, database(session.col), ids2str(notes)

    card_ids = defaultdict(list)
    for note_id, card_id in db.all(f"select nid, id from cards where nid in {ids} order by ord"):
        card_ids[note_id].append(card_id)
    found = {}
    for note_id, type_id, mod, tags, fields in db.all(
        f"select id, mid, mod, tags, flds from notes where id in {ids}"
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
    if "fields" in note:
        updateNoteFields(session, {"id": note["id"], "fields": note["fields"]})
    if "tags" in note:
        updateNoteTags(session, note["id"], note["tags"])


@action("write")
def updateNoteModel(session: Session, note: TypeChange) -> None:
    """Replaces the type, fields and tags outright. Cards stay, even those left without a template."""
    if "id" not in note:
        raise InvalidParamsError("Note ID is required")
    if "modelName" not in note:
        raise InvalidParamsError("Model name is required")
    if not note.get("fields"):
        raise InvalidParamsError("Fields must be provided as a dictionary")
    stored = require_note(session.col, note["id"])
    note_type = session.col.models.by_name(note["modelName"])
    if note_type is None:
        raise MissingError(f"Model '{note['modelName']}' not found")
    changed = session.col.new_note(note_type)
    changed.id, changed.guid, changed.tags = stored.id, stored.guid, note.get("tags", [])
    fill_fields(changed, note["fields"])
    session.col.update_note(changed)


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


def fill_fields(note: Note, values: Mapping[str, str]) -> None:
    """Matches names in any letter case, and drops those that the note type lacks."""
    by_name = {name.lower(): value for name, value in values.items()}
    note.fields = [by_name.get(name.lower(), "") for name, _ in note.items()]


def refuse_attachments(note: Mapping[str, object]) -> None:
    if any(note.get(kind) for kind in ("audio", "video", "picture")):
        raise InvalidParamsError("media cannot be attached to a note: store it with storeMediaFile")
