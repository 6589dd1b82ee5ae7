"""What a card holds that AnkiConnect does not tell."""

import time
from typing import Any

from anki.cards import CardId
from anki.consts import QUEUE_TYPE_SUSPENDED
from anki.utils import ids2str

from ...host import Session
from ...library import column_by_id, database
from ...registry import method

_DUE_AT_HOME = "case when odid and odue then odue else due end"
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
    "due": _DUE_AT_HOME,
    "interval": "ivl",
    "factor": "factor",
    "reps": "reps",
    "lapses": "lapses",
    "left": "left",
    "data": "cards.data",
}


@method("engine.getCards", "read")
def get_cards(session: Session, cardIds: list[CardId]) -> list[dict[str, Any]]:
    """A card in a filtered deck has the deck and the due date of its home."""
    names = {deck.id: deck.name for deck in session.col.decks.all_names_and_ids()}
    rows = database(session.col).all(
        f"select {', '.join(_COLUMNS.values())} from cards join notes on notes.id = nid"
        f" where cards.id in {ids2str(cardIds)}"
    )
    cards = (dict(zip(_COLUMNS, row, strict=True)) for row in rows)
    return [
        {**card, "deck": names.get(card["deck"], names[1]), "borrowed": bool(card["borrowed"])}
        for card in cards
    ]


@method("engine.getMemory", "read", needs="anki.cards_pb2:Card.LAST_REVIEW_TIME_SECS_FIELD_NUMBER")
def get_memory(session: Session, cardIds: list[CardId]) -> list[dict[str, float]]:
    """Of the cards that have one, by the functions that Anki's own searches use."""
    sched = session.col.sched
    rows = database(session.col).all(
        "select id, extract_fsrs_variable(data, 's') as stability, extract_fsrs_variable(data, 'd'),"
        f" extract_fsrs_retrievability(data, {_DUE_AT_HOME}, ivl, ?, ?, ?)"
        f" from cards where id in {ids2str(cardIds)} and stability is not null",
        *(sched.today, sched.day_cutoff, int(time.time())),
    )
    keys = ("cardId", "stability", "difficulty", "retrievability")
    return [dict(zip(keys, row, strict=True)) for row in rows if None not in row]


@method("engine.buryCards", "write")
def bury_cards(session: Session, cardIds: list[CardId], bury: bool) -> list[CardId]:
    """Gives the cards that it left alone, because they are suspended."""
    queues = column_by_id(session.col, "cards", "queue", cardIds)
    ids = [card_id for card_id in cardIds if queues.get(card_id) != QUEUE_TYPE_SUSPENDED]
    if bury:
        session.col.sched.bury_cards(ids, manual=True)
    else:
        session.col.sched.unbury_cards(ids)
    return sorted(set(cardIds) - set(ids))
