from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from anki.collection import Collection
from anki.notes import Note, NoteId
from anki.utils import split_fields, strip_html_media

from ...host import Session
from ...library import column_by_id, database, require_note
from ...registry import method
from ...shapes import Rule
from ...v6.actions.notes import deleteNotes
from ..failures import ApiError, Failure
from ..items import Items, acknowledged, each
from ..paging import Limit, Sort, page, search
from ..references import Id, Name, summary, timestamp

Criterion = Literal["allFieldsEmpty", "noCards", "allQuestionsEmpty"]


class Patch(TypedDict, total=False):
    fields: dict[str, str]
    tags: list[Name]


@method("notes.get", "read")
def get(session: Session, id: Id) -> dict[str, Any]:
    """Read a note's fields, tags and card ids."""
    note = require_note(session.col, NoteId(int(id)))
    return {
        "id": id,
        "noteType": summary(note.mid, (note.note_type() or {})["name"]),
        "fields": dict(note.items()),
        "tags": note.tags,
        "cardIds": [str(card_id) for card_id in note.card_ids()],
        "modifiedAt": timestamp(note.mod),
    }


@method("notes.getMany", "read")
def get_many(session: Session, ids: list[Id]) -> Items:
    """Read several notes."""
    return each(ids, partial(get, session))


@method("notes.search", "read")
def search_notes(
    session: Session, query: str, sort: Sort | None = None, limit: Limit = 100, cursor: Name | None = None
) -> dict[str, Any]:
    """Find note ids with an Anki search. An empty one matches all.

    A sort column is one of the browser's, such as noteFld. For the next page, repeat the call with cursor.
    """
    col = session.col
    return page(col, "notes", (query, sort), limit, cursor, lambda: search(col, "notes", query, sort))


@method("notes.findEmpty", "read")
def find_empty(
    session: Session, criterion: Criterion, query: str = "", limit: Limit = 100, cursor: Name | None = None
) -> dict[str, Any]:
    """Find the ids of notes with no text, with no cards, or whose cards all have an empty question."""
    col = session.col

    def find() -> list[int]:
        matches = list(search(col, "notes", query))
        return list(filter(_emptiness(col, criterion, matches), matches))

    return page(col, "notes", (criterion, query), limit, cursor, find)


@method("notes.update", "write")
def update(session: Session, id: Id, patch: Annotated[Patch, Rule(bool, minProperties=1)]) -> dict[str, Any]:
    """Set some of a note's fields (name to HTML), replace all its tags, or both."""
    note = require_note(session.col, NoteId(int(id)))
    set_fields(note, patch.get("fields", {}))
    note.tags = patch.get("tags", note.tags)
    session.col.update_note(note)
    return get(session, id)


@method("notes.delete", "write")
def delete(session: Session, ids: list[Id]) -> Items:
    """Delete notes and their cards."""
    return acknowledged(session.col, "notes", "id", ids, partial(deleteNotes, session))


def set_fields(note: Note, values: dict[str, str]) -> None:
    for name, value in values.items():
        if name not in note:
            raise ApiError(
                Failure.VALIDATION_FAILED, f"no field is named {name}: there are {', '.join(note.keys())}"
            )
        note[name] = value


def _emptiness(col: Collection, criterion: Criterion, ids: list[int]) -> Callable[[int], bool]:
    if criterion == "allFieldsEmpty":
        fields = column_by_id(col, "notes", "flds", ids)
        return lambda note_id: (
            not any(strip_html_media(text).strip() for text in split_fields(fields[note_id]))
        )
    if criterion == "noCards":
        return set(
            database(col).list("select id from notes where id not in (select nid from cards)")
        ).__contains__
    return {note.note_id for note in col.get_empty_cards().notes if note.will_delete_note}.__contains__
