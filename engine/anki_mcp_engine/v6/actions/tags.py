from anki.notes import NoteId

from ...host import Session
from ...library import column_by_id
from ...registry import action


@action("read")
def getTags(session: Session) -> list[str]:
    return session.col.tags.all()


@action("write")
def addTags(session: Session, notes: list[NoteId], tags: str) -> None:
    session.col.tags.bulk_add(notes, tags)


@action("write")
def removeTags(session: Session, notes: list[NoteId], tags: str) -> None:
    session.col.tags.bulk_remove(notes, tags)


@action("write")
def replaceTags(session: Session, notes: list[NoteId], tag_to_replace: str, replace_with_tag: str) -> None:
    col = session.col
    tagged = [
        col.get_note(NoteId(note_id))
        for note_id, tags in column_by_id(col, "notes", "tags", notes).items()
        if col.tags.in_list(tag_to_replace, col.tags.split(tags))
    ]
    for note in tagged:
        note.remove_tag(tag_to_replace)
        note.add_tag(replace_with_tag)
    col.update_notes(tagged)


@action("write")
def clearUnusedTags(session: Session) -> None:
    session.col.tags.clear_unused_tags()
