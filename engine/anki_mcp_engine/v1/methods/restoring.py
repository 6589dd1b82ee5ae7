"""Brings deleted notes and cards back, under their own ids where that is safe.

Anki records a deletion in the `graves` table, for the next sync. Until then, removing that row takes the
deletion back whole. Afterwards other devices have the row too, and would fail to sync a second deletion
of the same id, so the note or card gets a new one.
"""

import json
import time
from collections.abc import Sequence
from typing import Literal, TypedDict

from anki.cards import CardId
from anki.collection import Collection
from anki.notes import NoteId
from anki.utils import guid64, ids2str, join_fields

from ...free_ids import FreeIds
from ...host import Session
from ...library import column_by_id, database, require_deck, require_note_type
from ...registry import method
from ...review_log import UNSYNCED, Review, add_reviews

Table = Literal["cards", "notes"]
_GRAVE_TYPES: dict[Table, int] = {"cards": 0, "notes": 1}


class _WithMod(TypedDict, total=False):
    mod: int
    """With its old time of change, it does not win over what another device has changed meanwhile."""


class Schedule(TypedDict):
    type: int
    queue: int
    due: int
    interval: int
    factor: int
    reps: int
    lapses: int
    left: int
    data: str


class WantedCard(_WithMod):
    cardId: CardId
    ord: int
    deck: str
    flags: int
    schedule: Schedule
    reviews: list[Review]


class WantedNote(_WithMod):
    noteType: str
    guid: str
    fields: dict[str, str]
    tags: list[str]


class _Cards(TypedDict):
    noteId: NoteId
    cards: list[WantedCard]


class Restoration(_Cards, total=False):
    note: WantedNote
    """Absent if the note is there, and only cards come back."""


class NewIds(TypedDict):
    notes: list[tuple[int, int]]
    cards: list[tuple[int, int]]


@method("engine.findSyncedDeletions", "read")
def find_synced_deletions(session: Session, cardIds: list[CardId]) -> list[int]:
    """The cards that would come back under new ids."""
    return sorted(_synced_deletions(session.col, "cards", list(cardIds)))


@method("engine.restoreNotes", "history")
def restore_notes(session: Session, restorations: list[Restoration]) -> list[NewIds | None]:
    """Gives the ids that changed, or `None` if a note is back already, or gone and unable to take cards."""
    col = session.col
    there = column_by_id(col, "notes", "id", [wanted["noteId"] for wanted in restorations])
    notes = [wanted["note"] for wanted in restorations if "note" in wanted]
    guids = json.dumps([note["guid"] for note in notes])
    taken = set(
        database(col).list("select guid from notes where guid in (select value from json_each(?))", guids)
    )
    for note in notes:
        if not note["guid"] or note["guid"] in taken:
            note["guid"] = guid64()
    results: list[NewIds | None] = []
    note_ids: list[NoteId] = []
    reviews: list[tuple[CardId, Review]] = []
    free_notes, free_cards = _free_ids(col, "notes"), _free_ids(col, "cards")

    def restore_all() -> None:
        for wanted in restorations:
            if ("note" in wanted) == (wanted["noteId"] in there):
                results.append(None)
                continue
            note_id = wanted["noteId"]
            if "note" in wanted:
                note_id = _add_note(col, note_id, wanted["note"], free_notes)
            cards = []
            for card in wanted["cards"]:
                card_id = _add_card(col, note_id, card, free_cards)
                cards.append((card["cardId"], card_id))
                # A deletion leaves the log behind, so an id that is used again has its rows already.
                logged = database(col).scalar("select count() from revlog where cid = ?", card_id)
                if logged < len(card["reviews"]):
                    reviews.extend((card_id, review) for review in card["reviews"])
            results.append({"notes": _changed([(wanted["noteId"], note_id)]), "cards": _changed(cards)})
            note_ids.append(note_id)
        add_reviews(col, reviews)
        # Anki works out the sort field and the checksum, and lists the tags.
        col.after_note_updates(note_ids, mark_modified=False, generate_cards=False)
        # That must not stay in Edit > Undo as a step of its own. Any SQL but `select` empties the history.
        database(col).execute("update col set mod = ?", int(time.time() * 1000))

    database(col).transact(restore_all)
    return results


def _add_note(col: Collection, former_id: NoteId, note: WantedNote, free: FreeIds) -> NoteId:
    note_type = require_note_type(col, note["noteType"])
    fields = join_fields([note["fields"].get(field["name"], "") for field in note_type["flds"]])
    note_id = NoteId(_claim_id(col, "notes", former_id, free))
    database(col).execute(
        "insert into notes (id, guid, mid, mod, usn, tags, flds, sfld, csum, flags, data)"
        " values (?, ?, ?, ?, ?, ?, ?, '', 0, 0, '')",
        *(note_id, note["guid"], note_type["id"], note.get("mod", int(time.time())), UNSYNCED),
        *(col.tags.join(note["tags"]), fields),
    )
    return note_id


def _add_card(col: Collection, note_id: NoteId, card: WantedCard, free: FreeIds) -> CardId:
    """It replaces a card that Anki has made in its place since."""
    db, schedule = database(col), card["schedule"]
    replacements = db.list("select id from cards where nid = ? and ord = ?", note_id, card["ord"])
    if card["cardId"] in replacements:
        return card["cardId"]
    card_id = CardId(_claim_id(col, "cards", card["cardId"], free))
    db.execute(
        "insert into cards (id, nid, did, ord, mod, usn, flags, type, queue, due, ivl, factor, reps, lapses,"
        " left, data, odue, odid) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0)",
        *(card_id, note_id, require_deck(col, card["deck"]), card["ord"], card.get("mod", int(time.time()))),
        *(UNSYNCED, card["flags"], schedule["type"], schedule["queue"], schedule["due"]),
        *(schedule["interval"], schedule["factor"], schedule["reps"], schedule["lapses"]),
        *(schedule["left"], schedule["data"]),
    )
    if replacements:
        col.remove_cards_and_orphaned_notes(replacements)
    return card_id


def _claim_id(col: Collection, table: Table, former_id: int, free: FreeIds) -> int:
    """The former id if it can be used again, else a new one."""
    db = database(col)
    if not _synced_deletions(col, table, [former_id]) and not column_by_id(col, table, "id", [former_id]):
        db.execute("delete from graves where oid = ? and type = ?", former_id, _GRAVE_TYPES[table])
        free.reserve(former_id)
        return former_id
    return free.take(former_id + 1)


def _free_ids(col: Collection, table: Table) -> FreeIds:
    sources = [(table, "id"), ("graves", "oid"), ("revlog", "cid")]
    used = (f"select {column} from {source} where {column} between ?1 and ?2" for source, column in sources)
    return FreeIds(col, " union all ".join(used), step=1)


def _synced_deletions(col: Collection, table: Table, ids: list[int]) -> set[int]:
    query = f"select oid from graves where type = ? and usn != {UNSYNCED} and oid in {ids2str(ids)}"
    return set(database(col).list(query, _GRAVE_TYPES[table]))


def _changed(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    return [(former, now) for former, now in pairs if former != now]
