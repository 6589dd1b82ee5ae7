"""Adding notes, and asking whether they could be added."""

from collections.abc import Mapping
from typing import Any, TypedDict

from anki.collection import Collection
from anki.decks import DeckId
from anki.notes import Note, NoteFieldsCheckResult, NoteId
from anki.utils import field_checksum, ids2str

from ...errors import EngineError, InvalidParamsError
from ...host import Session
from ...library import database, require_deck, require_note_type
from ...registry import action
from ...shapes import checker
from .notes import field_values, refuse_attachments


class ScopeOptions(TypedDict, total=False):
    deckName: str | None
    checkChildren: Any
    checkAllModels: Any


class Options(TypedDict, total=False):
    allowDuplicate: Any
    duplicateScope: str | None
    duplicateScopeOptions: ScopeOptions


class _Content(TypedDict):
    modelName: str
    deckName: str
    fields: dict[str, str]


class NewNote(_Content, total=False):
    tags: list[str] | None
    options: Options
    guid: str  # Ours, for an imported row that has one. AnkiConnect ignores it.


_check_new_note = checker(NewNote)
_PROBLEMS = {
    NoteFieldsCheckResult.EMPTY: "cannot create note because it is empty",
    NoteFieldsCheckResult.DUPLICATE: "cannot create note because it is a duplicate",
}


@action("write")
def addNote(session: Session, note: Any) -> NoteId:
    prepared, deck_id = _prepare(session.col, note)
    session.col.add_note(prepared, deck_id)
    return prepared.id


@action("write")
def addNotes(session: Session, notes: list[Any]) -> list[NoteId]:
    """All or nothing. Notes go in one by one, so that each is checked against those before it."""
    added, problems = [], []
    for note in notes:
        try:
            with session.change():
                added.append(addNote(session, note))
        except Exception as error:
            problems.append(str(error))
    if problems:
        session.col.remove_notes(added)
        raise EngineError(str(problems))
    return added


@action("read")
def canAddNotes(session: Session, notes: list[Any]) -> list[bool]:
    def can_add(note: Any) -> bool:
        try:
            _prepare(session.col, note)
        except Exception:
            return False
        return True

    return [can_add(note) for note in notes]


def draft_note(col: Collection, wanted: NewNote) -> tuple[Note, DeckId]:
    refuse_attachments(wanted)
    note = col.new_note(require_note_type(col, wanted["modelName"]))
    deck_id = require_deck(col, wanted["deckName"])
    note.guid = wanted.get("guid", note.guid)
    note.fields = field_values((name.lower() for name, _ in note.items()), wanted["fields"])
    note.tags = wanted.get("tags") or []
    return note, deck_id


def find_duplicates(
    col: Collection, note: Note, deck_ids: list[DeckId] | None, *, across_types: bool
) -> list[NoteId]:
    """The notes whose first field has the same checksum, in these decks or in any."""
    rows = database(col).all("select id, mid from notes where csum = ?", field_checksum(note.fields[0]))
    ids = [note_id for note_id, type_id in rows if across_types or type_id == note.mid]
    if not ids or deck_ids is None:
        return ids
    return database(col).list(
        f"select distinct nid from cards where nid in {ids2str(ids)} and did in {ids2str(deck_ids)}"
    )


def _prepare(col: Collection, wanted: NewNote) -> tuple[Note, DeckId]:
    # Checked here and not by the signatures, because a batch reports each note's problem separately.
    _check_new_note(wanted, "note")
    note, deck_id = draft_note(col, wanted)
    options = wanted.get("options", {})
    accepted = [NoteFieldsCheckResult.NORMAL]
    if _flag(options, "allowDuplicate"):
        accepted.append(NoteFieldsCheckResult.DUPLICATE)
    state = _check_fields(col, note, deck_id, options)
    if state not in accepted:
        raise EngineError(_PROBLEMS.get(state, "cannot create note for unknown reason"))
    return note, deck_id


def _check_fields(
    col: Collection, note: Note, deck_id: DeckId, options: Options
) -> NoteFieldsCheckResult.ValueType:
    """Anki's own check knows no scopes. With one, the add-on looks only at the first field's checksum."""
    scope = options.get("duplicateScopeOptions", {})
    with_children = _flag(scope, "checkChildren", prefix="duplicateScopeOptions.")
    across_types = _flag(scope, "checkAllModels", prefix="duplicateScopeOptions.")
    within_deck = options.get("duplicateScope") == "deck"
    if not within_deck and not across_types:
        return note.fields_check()
    if not note.fields[0].strip():
        return NoteFieldsCheckResult.EMPTY

    deck_ids = None
    if within_deck:
        name = scope.get("deckName")
        root = deck_id if name is None else col.decks.id_for_name(name)
        deck_ids = [] if root is None else col.decks.deck_and_child_ids(root) if with_children else [root]
    found = find_duplicates(col, note, deck_ids, across_types=across_types)
    return NoteFieldsCheckResult.DUPLICATE if found else NoteFieldsCheckResult.NORMAL


def _flag(options: Mapping[str, object], name: str, prefix: str = "") -> bool:
    value = options.get(name, False)
    if not isinstance(value, bool):
        raise InvalidParamsError(f'option parameter "{prefix}{name}" must be boolean')
    return value
