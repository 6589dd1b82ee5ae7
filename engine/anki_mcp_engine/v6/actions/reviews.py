"""The review log. Rows of deleted cards stay in it, and so do manual reschedules, with ease 0."""

from collections.abc import Sequence
from typing import Any

from anki.cards import CardId
from anki.utils import ids2str

from ...host import Session
from ...library import database
from ...registry import action
from .decks import createDeck

_COLUMNS = "id, cid, usn, ease, ivl, lastIvl, factor, time, type"
_REVIEW_KEYS = ("id", "usn", "ease", "ivl", "lastIvl", "factor", "time", "type")


@action("read")
def cardReviews(session: Session, deck: str, startID: int) -> list[Sequence[int]]:
    return database(session.col).all(
        f"select {_COLUMNS} from revlog where id > ? and cid in (select id from cards where did = ?)",
        startID,
        createDeck(session, deck),
    )


@action("read")
def getReviewsOfCards(session: Session, cards: list[CardId]) -> dict[CardId, list[dict[str, int]]]:
    reviews: dict[CardId, list[dict[str, int]]] = {card_id: [] for card_id in cards}
    for row in database(session.col).all(
        f"select {', '.join(_REVIEW_KEYS)}, cid from revlog where cid in {ids2str(cards)} order by cid, id"
    ):
        reviews[row[-1]].append(dict(zip(_REVIEW_KEYS, row, strict=False)))
    return reviews


@action("read")
def getNumCardsReviewedByDay(session: Session) -> list[Sequence[Any]]:
    rollover_hour = session.col.get_preferences().scheduling.rollover
    return database(session.col).all(
        "select date(id / 1000 - ?, 'unixepoch', 'localtime') as day, count() from revlog"
        " group by day order by day desc",
        rollover_hour * 60 * 60,
    )


@action("write")
def insertReviews(session: Session, reviews: list[list[int]]) -> None:
    if not reviews:
        return
    db = database(session.col)
    statement = f"insert into revlog ({_COLUMNS}) values {', '.join(map(ids2str, reviews))}"

    def insert() -> None:
        db.execute(statement)

    db.transact(insert)  # Only a transaction marks the collection as modified, which a sync looks for.
