from functools import partial
from typing import Any, Literal

from ...errors import InvalidParamsError
from ...host import Session
from ...library import column_by_id
from ...registry import method
from ...v6.actions.notes import findNotes
from ...v6.actions.tags import addTags, getTags, removeTags, replaceTags
from ..items import Items, acknowledged
from ..references import Id, Name


@method("tags.list", "read")
def list_tags(session: Session) -> list[str]:
    """List all tags, unused ones too."""
    return getTags(session)


@method("tags.add", "write")
def add(session: Session, noteIds: list[Id], tags: list[Name]) -> Items:
    """Add tags to notes."""
    change = partial(addTags, session, tags=" ".join(tags))
    return acknowledged(session.col, "notes", "tags", noteIds, change)


@method("tags.remove", "write")
def remove(session: Session, noteIds: list[Id], tags: list[Name]) -> Items:
    """Take tags, and the tags below them, off notes."""
    change = partial(removeTags, session, tags=" ".join(tags))
    return acknowledged(session.col, "notes", "tags", noteIds, change)


@method("tags.replace", "write")
def replace(
    session: Session,
    from_: Name,
    to: Name,
    noteIds: list[Id] | None = None,
    allNotes: Literal[True] | None = None,
) -> dict[str, int]:
    """Replace one tag with another. The tags below it stay.

    Give either noteIds or allNotes.
    """
    if (noteIds is None) == (allNotes is None):
        raise InvalidParamsError("give either noteIds or allNotes")
    ids: list[Any] = findNotes(session, "") if noteIds is None else list(map(int, noteIds))
    before = column_by_id(session.col, "notes", "tags", ids)
    replaceTags(session, ids, from_, to)
    return {"changedCount": len(column_by_id(session.col, "notes", "tags", ids).items() - before.items())}


@method("tags.deleteUnused", "write")
def delete_unused(session: Session) -> dict[str, int]:
    """Forget the tags that no note has."""
    return {"changedCount": session.col.tags.clear_unused_tags().count}
