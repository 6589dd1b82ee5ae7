"""Notes as their rows hold them, for reading a whole collection."""

from typing import Any

from anki.notes import NoteId
from anki.utils import ids2str

from ...host import Session
from ...library import column_by_id, database
from ...registry import method


@method("engine.noteRows", "read")
def note_rows(session: Session, notes: list[NoteId]) -> list[Any]:
    """Each row has the id, the note type's name, and the fields, tags and card ids as joined text."""
    return database(session.col).all(
        "select n.id, t.name, flds, tags, (select group_concat(id) from cards where nid = n.id)"
        f" from notes n join notetypes t on t.id = mid where n.id in {ids2str(notes)} order by n.id"
    )


@method("engine.noteTags", "read")
def note_tags(session: Session, notes: list[NoteId]) -> list[str]:
    """The tags of each note that exists, joined by spaces."""
    return list(column_by_id(session.col, "notes", "tags", notes).values())
