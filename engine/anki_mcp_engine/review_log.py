"""Writes rows of the review log, for which Anki's library has no call."""

from collections.abc import Iterable
from typing import TypedDict

from anki.cards import CardId
from anki.collection import Collection

from .free_ids import FreeIds
from .library import database

UNSYNCED = -1


class _Synced(TypedDict, total=False):
    usn: int
    """Taken so that a row can be sent as it was read. An added row is always unsynced."""


class Review(_Synced):
    id: int
    ease: int
    ivl: int
    lastIvl: int
    factor: int
    time: int
    type: int


def add_reviews(col: Collection, reviews: Iterable[tuple[CardId, Review]]) -> None:
    """Adds the rows that their cards lack. An id is a time, so one that is taken becomes a moment earlier."""
    db = database(col)
    free = FreeIds(col, "select id from revlog where id between ?1 and ?2", step=-1)
    lacking = [
        (card_id, review)
        for card_id, review in reviews
        if db.scalar("select cid from revlog where id = ?", review["id"]) != card_id
    ]
    # The latest first, so that each card's rows keep their order.
    for card_id, review in sorted(lacking, key=lambda row: -row[1]["id"]):
        db.execute(
            "insert into revlog (id, cid, usn, ease, ivl, lastIvl, factor, time, type)"
            " values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(free.take(review["id"]), card_id, UNSYNCED, review["ease"], review["ivl"], review["lastIvl"]),
            *(review["factor"], review["time"], review["type"]),
        )
