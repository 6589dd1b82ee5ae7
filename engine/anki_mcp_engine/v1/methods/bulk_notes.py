"""Many notes in one transaction, for a caller that has checked them."""

from binascii import b2a_base64
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from hashlib import sha1
from random import randbytes
from typing import Any

from anki.cards import CardId
from anki.collection import AddNoteRequest, Collection
from anki.decks import DeckId
from anki.models import NotetypeId
from anki.notes import Note, NoteId
from anki.utils import ids2str, split_fields, strip_html_media

from ...errors import EngineError, InvalidParamsError
from ...host import Session
from ...library import card_ids_by_note, column_by_id, database, require_note_type
from ...registry import method
from ...v6.actions.adding import NewNote, draft_note
from ...v6.actions.notes import FieldsEdit, edited_note, field_values


@method("engine.addNotes", "write")
def add_notes(session: Session, notes: list[NewNote]) -> list[dict[str, Any] | None]:
    """A duplicate is left out, and gets `None`, only if its options forbid one."""

    @cache  # Asking Anki for a blank note costs as much as adding it.
    def blank(type_name: str, deck_name: str) -> tuple[Note, DeckId, list[str]]:
        note, deck_id = draft_note(session.col, {"modelName": type_name, "deckName": deck_name, "fields": {}})
        return note, deck_id, [name.lower() for name, _ in note.items()]

    requests = []
    for wanted in notes:
        model, deck_id, names = blank(wanted["modelName"], wanted["deckName"])
        # `copy` and `guid64` would each take a large share of the time that Anki needs to add a note.
        note = object.__new__(Note)
        note.__dict__ = vars(model).copy()
        note.guid = wanted.get("guid") or b2a_base64(randbytes(9), newline=False).decode()
        note.tags = wanted.get("tags") or []
        note.fields = field_values(names, wanted["fields"])
        requests.append(AddNoteRequest(note, deck_id))
    refused = _refused_duplicates(session.col, requests, notes)
    session.col.add_notes([request for index, request in enumerate(requests) if index not in refused])
    note_ids = [request.note.id for request in requests]
    cards = card_ids_by_note(session.col, note_ids)
    return [{"noteId": note_id, "cardIds": cards[note_id]} if note_id else None for note_id in note_ids]


def _refused_duplicates(col: Collection, requests: list[AddNoteRequest], notes: list[NewNote]) -> set[int]:
    checked = defaultdict(list)
    for index, wanted in enumerate(notes):
        if wanted.get("options", {}).get("allowDuplicate") is False:
            checked[requests[index].note.mid].append(index)
    refused = set()
    for type_id, indexes in checked.items():
        found = _find_duplicates(col, type_id, [requests[index].note.fields[0] for index in indexes])
        for index, duplicates in zip(indexes, found, strict=True):
            if not duplicates:
                continue
            anywhere = notes[index]["options"].get("duplicateScope") != "deck"
            in_deck = f"select 1 from cards where did = ? and nid in {ids2str(duplicates)}"
            if anywhere or database(col).scalar(in_deck, requests[index].deck_id):
                refused.add(index)
    return refused


@method("engine.updateNotes", "write")
def update_notes(session: Session, notes: list[FieldsEdit]) -> list[str | list[CardId]]:
    """Gives, for each note, its cards after the edit, or why it was refused."""
    edited, refusals = [], {}
    for index, edit in enumerate(notes):
        try:
            edited.append(edited_note(session.col, edit))
        except EngineError as error:
            refusals[index] = str(error)
    session.col.update_notes(edited)
    cards = card_ids_by_note(session.col, [note.id for note in edited])
    return [refusals.get(index) or cards[edit["id"]] for index, edit in enumerate(notes)]


@method("engine.findTwins", "read")
def find_duplicates(session: Session, noteTypeId: NotetypeId, texts: list[str]) -> list[Sequence[NoteId]]:
    """Anki's own duplicate check, for many first fields at once."""
    return _find_duplicates(session.col, noteTypeId, texts)


def _find_duplicates(col: Collection, type_id: NotetypeId, texts: list[str]) -> list[Sequence[NoteId]]:
    keys = [_duplicate_key(text) for text in texts]
    sums = ids2str([csum for _, csum in keys])
    found = defaultdict(list)
    for note_id, fields in database(col).all(
        f"select id, flds from notes where csum in {sums} and +mid = ? order by id", type_id
    ):
        found[_duplicate_key(split_fields(fields)[0])].append(note_id)
    return [found.get(key, ()) for key in keys]


@lru_cache(maxsize=2**14)  # An import asks about each text before it adds it, and adding checks again.
def _duplicate_key(field: str) -> tuple[str, int]:
    """The text that Anki compares, and its checksum."""
    text = strip_html_media(field) if "<" in field or "&" in field else field
    return text, int.from_bytes(sha1(text.encode(), usedforsecurity=False).digest()[:4], "big")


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
