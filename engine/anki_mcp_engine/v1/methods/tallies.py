"""Counts that the database can make far faster than a client could from single rows."""

from typing import Any

from anki.collection import Collection
from anki.consts import CARD_TYPE_RELEARNING, CARD_TYPE_REV
from anki.utils import ids2str

from ...host import Session
from ...library import database
from ...registry import method
from ..references import Reference, resolve_deck

_DAY_MS = 24 * 60 * 60 * 1000
_REVIEW_KEYS = ("daysAgo", "ease", "type", "factor", "lastIvl", "count", "time")


@method("engine.tallyCards", "read")
def tally_cards(session: Session, decks: list[Reference]) -> dict[str, Any]:
    """Factors and intervals are those of review and relearning cards, as in Anki's graphs."""
    db, cards = database(session.col), _cards_of(session.col, decks)
    states = db.all(f"select type, queue, count() from {cards} group by 1, 2")
    reviewed = f"{cards} and type in ({CARD_TYPE_REV}, {CARD_TYPE_RELEARNING})"
    return {
        "states": [{"type": kind, "queue": queue, "count": count} for kind, queue, count in states],
        "factors": db.all(f"select factor, count() from {reviewed} group by 1"),
        "intervals": db.all(f"select ivl, count() from {reviewed} group by 1"),
    }


@method("engine.tallyReviews", "read")
def tally_reviews(session: Session, decks: list[Reference], days: int) -> list[dict[str, int]]:
    """Log rows of the last days, grouped.

    Factors are reduced to 0 or 1, and last intervals to 0 (under a day), 1 (young) or 21 (mature).
    """
    day_end, cards = session.col.sched.day_cutoff * 1000, _cards_of(session.col, decks)
    rows = database(session.col).all(
        "select (?1 - 1 - id) / ?2, ease, type, factor != 0,"
        " case when lastIvl >= 21 then 21 else lastIvl >= 1 or lastIvl <= -86400 end, count(), sum(time)"
        # The plus keeps SQLite from walking every card's whole history.
        f" from revlog where id >= ?3 and id < ?1 and +cid in (select id from {cards})"
        " group by 1, 2, 3, 4, 5",
        day_end,
        _DAY_MS,
        max(day_end - max(days, 0) * _DAY_MS, 0),
    )
    return [dict(zip(_REVIEW_KEYS, row, strict=True)) for row in rows]


def _cards_of(col: Collection, decks: list[Reference]) -> str:
    """Includes the cards that a filtered deck has borrowed from them. Subdecks are not implied."""
    ids = ids2str(resolve_deck(col, deck) for deck in decks)
    return f"cards where (+did in {ids} or +odid in {ids})"
