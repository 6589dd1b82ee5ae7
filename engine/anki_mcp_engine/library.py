"""Typed access to the parts of Anki's library that may be absent or that find nothing quietly."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Any

from anki.cards import Card, CardId
from anki.collection import Collection
from anki.dbproxy import DBProxy
from anki.decks import DeckId
from anki.errors import NotFoundError
from anki.models import NotetypeDict
from anki.notes import Note, NoteId
from anki.scheduler.v3 import Scheduler
from anki.utils import ids2str

from .errors import CollectionUnavailableError, EngineError, MissingError

DAY_SECONDS = 24 * 60 * 60
FIRST_TIMESTAMP = 1_000_000_000  # Anki's own way to tell seconds from days in `due`.


def database(col: Collection) -> DBProxy:
    """Any statement that does not begin with `select` empties Anki's undo history."""
    if col.db is None:
        raise CollectionUnavailableError("collection is not available")
    return col.db


def scheduler(col: Collection) -> Scheduler:
    if not isinstance(col.sched, Scheduler):
        raise EngineError("this collection uses an old scheduler: open it in Anki to upgrade it")
    return col.sched


def column_by_id(col: Collection, table: str, column: str, ids: Iterable[int]) -> dict[int, Any]:
    """One query for any number of rows. Unknown ids are left out."""
    rows = database(col).all(f"select id, {column} from {table} where id in {ids2str(ids)}")
    return {row[0]: row[1] for row in rows}


def card_ids_by_note(col: Collection, note_ids: Iterable[int]) -> dict[int, list[CardId]]:
    cards = defaultdict(list)
    query = f"select nid, id from cards where nid in {ids2str(note_ids)} order by nid, ord"
    for note_id, card_id in database(col).all(query):
        cards[note_id].append(card_id)
    return cards


def find_card(col: Collection, card_id: CardId) -> Card | None:
    try:
        # For id 0 the library makes up a blank card.
        return col.get_card(card_id) if card_id else None
    except NotFoundError:
        return None


def require_note(col: Collection, note_id: NoteId) -> Note:
    if not column_by_id(col, "notes", "id", [note_id]):
        raise MissingError(f"Note was not found: {note_id}")
    return col.get_note(note_id)


def require_note_type(col: Collection, name: str) -> NotetypeDict:
    """The library's cached copy, which must not be edited."""
    note_type = col.models.by_name(name)
    if note_type is None:
        raise MissingError(f"model was not found: {name}")
    return note_type


def require_deck(col: Collection, name: str) -> DeckId:
    deck_id = col.decks.id_for_name(name)
    if deck_id is None:
        raise MissingError(f"deck was not found: {name}")
    return deck_id


def today(col: Collection) -> date:
    """The date of Anki's present day, which ends at the rollover hour."""
    return datetime.fromtimestamp(col.sched.day_cutoff).astimezone().date() - timedelta(days=1)


def forget_redo(col: Collection) -> None:
    """Stops Anki from offering to redo what was just undone, by an operation that changes nothing."""
    col.update_cards([])
