"""Writes rows of the review log, for which Anki's library has no call."""

from collections.abc import Iterable
from typing import TypedDict

from anki.cards import CardId
from anki.collection import Collection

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
    for card_id, review in reviews:
        review_id = review["id"]
        while (holder := db.scalar("select cid from revlog where id = ?", review_id)) not in (None, card_id):
            review_id -= 1
        if holder is None:
            db.execute(
                "insert into revlog (id, cid, usn, ease, ivl, lastIvl, factor, time, type)"
                " values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(review_id, card_id, UNSYNCED, review["ease"], review["ivl"], review["lastIvl"]),
                *(review["factor"], review["time"], review["type"]),
            )
