"""Reads cards' stored values, and buries and removes cards. AnkiConnect has no actions for these."""

from typing import Any

from anki.cards import CardId
from anki.consts import QUEUE_TYPE_SUSPENDED
from anki.utils import ids2str

from ...errors import EngineError, InvalidParamsError
from ...host import Session
from ...library import column_by_id, database
from ...registry import method

_COLUMNS = {
    "cardId": "cards.id",
    "noteId": "nid",
    "guid": "guid",
    "ord": "ord",
    "mod": "cards.mod",
    "flags": "cards.flags & 7",
    "deck": "case when odid then odid else did end",
    "borrowed": "odid",
    "type": "type",
    "queue": "queue",
    "due": "case when odid and odue then odue else due end",
    "interval": "ivl",
    "factor": "factor",
    "reps": "reps",
    "lapses": "lapses",
    "left": "left",
    "data": "cards.data",
}


@method("engine.getCards", "read")
def get_cards(
    session: Session, cardIds: list[CardId] | None = None, query: str | None = None
) -> list[dict[str, Any]]:
    """In the order of their ids. A card in a filtered deck has the deck and the due date of its home."""
    if (cardIds is None) == (query is None):
        raise InvalidParamsError("give either cardIds or query")
    ids = session.col.find_cards(query or "") if cardIds is None else cardIds
    names = {deck.id: deck.name for deck in session.col.decks.all_names_and_ids()}
    rows = database(session.col).all(
        f"select {', '.join(_COLUMNS.values())} from cards join notes on notes.id = nid"
        f" where cards.id in {ids2str(ids)} order by cards.id"
    )
    cards = (dict(zip(_COLUMNS, row, strict=True)) for row in rows)
    return [
        {**card, "deck": names.get(card["deck"], names[1]), "borrowed": bool(card["borrowed"])}
        for card in cards
    ]


@method("engine.removeCards", "write")
def remove_cards(session: Session, cardIds: list[CardId], reps: list[int]) -> None:
    """Removes none if one has another number of reviews. A note that loses its last card is removed too."""
    held = column_by_id(session.col, "cards", "reps", cardIds)
    if any(held.get(card_id, expected) != expected for card_id, expected in zip(cardIds, reps, strict=True)):
        raise EngineError("a card was studied meanwhile")
    session.col.remove_cards_and_orphaned_notes(cardIds)


@method("engine.buryCards", "write")
def bury_cards(session: Session, cardIds: list[CardId], bury: bool, manual: bool) -> list[CardId]:
    """Gives the cards that it left alone, because they are suspended."""
    queues = column_by_id(session.col, "cards", "queue", cardIds)
    ids = [card_id for card_id in cardIds if queues.get(card_id) != QUEUE_TYPE_SUSPENDED]
    if bury:
        session.col.sched.bury_cards(ids, manual=manual)
    else:
        session.col.sched.unbury_cards(ids)
    return sorted(set(cardIds) - set(ids))
