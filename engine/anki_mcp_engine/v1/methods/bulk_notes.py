"""Many notes in one transaction, for a caller that has checked them."""

from collections import defaultdict
from functools import cache
from typing import Any

from anki.collection import AddNoteRequest, Collection
from anki.decks import DeckId
from anki.models import NotetypeId
from anki.notes import Note, NoteId
from anki.utils import checksum, guid64, ids2str, split_fields, strip_html_media

from ...errors import EngineError, InvalidParamsError
from ...host import Session
from ...library import column_by_id, database, require_note_type
from ...registry import method
from ...v6.actions.adding import NewNote, draft_note
from ...v6.actions.notes import FieldsEdit, edited_note, fill_fields


@method("engine.addNotes", "write")
def add_notes(session: Session, notes: list[NewNote]) -> list[NoteId | None]:
    """A duplicate is left out, and gets `None`, only if its options forbid one."""

    @cache  # Asking Anki for a blank note costs as much as adding it.
    def blank(type_name: str, deck_name: str) -> tuple[Note, DeckId]:
        return draft_note(session.col, {"modelName": type_name, "deckName": deck_name, "fields": {}})

    requests = []
    for wanted in notes:
        model, deck_id = blank(wanted["modelName"], wanted["deckName"])
        note = object.__new__(Note)  # `copy` costs more than Anki takes to add the note.
        vars(note).update(vars(model))
        note.guid, note.tags = wanted.get("guid") or guid64(), wanted.get("tags") or []
        fill_fields(note, wanted["fields"])
        requests.append(AddNoteRequest(note, deck_id))
    refused = _duplicates(session.col, requests, notes)
    session.col.add_notes([request for index, request in enumerate(requests) if index not in refused])
    return [request.note.id or None for request in requests]


def _duplicates(col: Collection, requests: list[AddNoteRequest], notes: list[NewNote]) -> set[int]:
    checked = defaultdict(list)
    for index, wanted in enumerate(notes):
        if wanted.get("options", {}).get("allowDuplicate") is False:
            checked[requests[index].note.mid].append(index)
    refused = set()
    for type_id, indexes in checked.items():
        found = _twins(col, type_id, [requests[index].note.fields[0] for index in indexes])
        for index, twins in zip(indexes, found, strict=True):
            if not twins:
                continue
            anywhere = notes[index]["options"].get("duplicateScope") != "deck"
            in_deck = f"select 1 from cards where did = ? and nid in {ids2str(twins)}"
            if anywhere or database(col).scalar(in_deck, requests[index].deck_id):
                refused.add(index)
    return refused


@method("engine.getCardIds", "read")
def get_card_ids(session: Session, noteIds: list[NoteId]) -> list[list[int]]:
    cards = defaultdict(list)
    for note_id, card_id in database(session.col).all(
        f"select nid, id from cards where nid in {ids2str(noteIds)} order by ord"
    ):
        cards[note_id].append(card_id)
    return [cards[note_id] for note_id in noteIds]


@method("engine.updateNotes", "write")
def update_notes(session: Session, notes: list[FieldsEdit]) -> list[str | None]:
    """Gives, for each note, why it was refused."""
    edited = []
    refusals: list[str | None] = []
    for edit in notes:
        try:
            edited.append(edited_note(session.col, edit))
            refusals.append(None)
        except EngineError as error:
            refusals.append(str(error))
    session.col.update_notes(edited)
    return refusals


@method("engine.findTwins", "read")
def find_twins(session: Session, noteTypeId: NotetypeId, texts: list[str]) -> list[list[NoteId]]:
    """Anki's own duplicate check, for many first fields at once."""
    return _twins(session.col, noteTypeId, texts)


def _twins(col: Collection, type_id: NotetypeId, texts: list[str]) -> list[list[NoteId]]:
    keys = [_bare(text) for text in texts]
    sums = ids2str(int(checksum(key)[:8], 16) for key in keys)
    twins = defaultdict(list)
    for note_id, fields in database(col).all(
        f"select id, flds from notes where csum in {sums} and +mid = ? order by id", type_id
    ):
        twins[_bare(split_fields(fields)[0])].append(note_id)
    return [twins[key] for key in keys]


def _bare(field: str) -> str:
    return strip_html_media(field) if any(mark in field for mark in "<&") else field


@method("engine.findByGuid", "read")
def find_by_guid(session: Session, guids: list[str]) -> list[tuple[str, NoteId]]:
    """Anki keeps no index on guids, so this reads them all."""
    wanted = set(guids)
    rows = database(session.col).all("select guid, id from notes")
    return [(guid, note_id) for guid, note_id in rows if guid in wanted]


@method("engine.changeNoteType", "write")
def change_note_type(
    session: Session, noteIds: list[NoteId], source: str, target: str, fields: list[int], templates: list[int]
) -> None:
    """Both lists give the old position for each new one, or -1. A cloze type takes no list of templates."""
    col = session.col
    old, new = require_note_type(col, source), require_note_type(col, target)
    request = col.models.change_notetype_info(old_notetype_id=old["id"], new_notetype_id=new["id"]).input
    if set(column_by_id(col, "notes", "mid", noteIds).values()) != {old["id"]}:
        raise InvalidParamsError(f"not all notes are of the type {source}")
    _replace(request.new_fields, fields, len(old["flds"]))
    _replace(request.new_templates, templates, len(old["tmpls"]))
    request.note_ids.extend(dict.fromkeys(noteIds))
    col.models.change_notetype_of_notes(request)


def _replace(default: Any, sources: list[int], count: int) -> None:
    if len(sources) != len(default) or any(not -1 <= source < count for source in sources):
        raise InvalidParamsError(f"the mapping {sources} does not fit these note types")
    default[:] = sources
