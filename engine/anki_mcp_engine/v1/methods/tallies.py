"""Counts that the database can make far faster than a client could from single rows."""

from typing import Any

from anki.collection import Collection
from anki.consts import CARD_TYPE_RELEARNING, CARD_TYPE_REV
from anki.notes import NoteId
from anki.utils import ids2str

from ...host import Session
from ...library import DAY_SECONDS, database
from ...registry import method
from ..references import Reference, resolve_deck

_DAY_MS = DAY_SECONDS * 1000
_DUE = "iif(odue, odue, due)"
# Whether Anki counts a row of the log in true retention.
_TESTS_RETENTION = "ease and (type != 3 or factor) and (type = 1 or lastIvl >= 1 or lastIvl <= -86400)"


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
        # SQLite groups by one packed number twice as fast as by five columns.
        "select ((?1 - 1 - id) / ?2 << 16) + ((ease & 15) << 12) + ((type & 15) << 8) + ((factor != 0) << 7)"
        " + iif(lastIvl >= 21, 21, lastIvl >= 1 or lastIvl <= -86400), count(), sum(time)"
        # The plus keeps SQLite from walking every card's whole history.
        f" from revlog where id >= ?3 and id < ?1 and +cid in (select id from {cards}) group by 1",
        day_end,
        _DAY_MS,
        max(day_end - max(days, 0) * _DAY_MS, 0),
    )
    return [
        {
            "daysAgo": key >> 16,
            "ease": key >> 12 & 15,
            "type": key >> 8 & 15,
            "factor": key >> 7 & 1,
            "lastIvl": key & 127,
            "count": count,
            "time": time,
        }
        for key, count, time in rows
    ]


@method("engine.tallyStudy", "read")
def tally_study(session: Session, decks: list[Reference], days: int, hardest: int) -> dict[str, Any]:
    """`due` counts cards by the days until they are due, as `prop:due` does, with -1 for all overdue ones.

    `hardest` has the ids of the cards with the most lapses. `tagged` has, for each text of tags, how many
    answers of the last days count in true retention, and how many of those passed.
    """
    col = session.col
    db, cards, day_end = database(col), _cards_of(col, decks), col.sched.day_cutoff
    return {
        "due": db.all(
            f"select max(iif(queue in (2, 3), {_DUE} - ?, ({_DUE} - ?) / {DAY_SECONDS}), -1) day, count()"
            f" from {cards} and queue > 0 and day < ? group by 1",
            col.sched.today,
            day_end,
            days,
        ),
        "hardest": db.list(
            f"select id from {cards} and lapses > 0 and queue != -1 order by lapses desc, id limit ?", hardest
        ),
        "tagged": db.all(
            "select tags, sum(answers), sum(passed) from (select cid, count() answers, sum(ease > 1) passed"
            f" from revlog where id >= ? and id < ? and {_TESTS_RETENTION} group by +cid)"
            f" cross join (select id card, nid from {cards}) on card = cid"
            " cross join notes n on n.id = nid where tags != '' group by 1",
            (day_end - days * DAY_SECONDS) * 1000,
            day_end * 1000,
        ),
    }


@method("engine.noteFields", "read")
def note_fields(session: Session, notes: list[NoteId]) -> str:
    """One JSON text, which leaves the library three times as fast as single rows do."""
    rows = f"select json_group_array(json_array(id, mid, flds)) from notes where id in {ids2str(notes)}"
    return str(database(session.col).scalar(rows))


@method("engine.lastDayOff", "read")
def last_day_off(session: Session, decks: list[Reference], day: int) -> int:
    """The latest day without an answer, from `day` days ago backwards."""
    db, day_end = database(session.col), session.col.sched.day_cutoff * 1000
    answer_before = (
        "select 1 from revlog where id >= ?1 - ?2 and id < ?1 and ease > 0"
        f" and exists (select 1 from {_cards_of(session.col, decks)} and id = cid) limit 1"
    )
    while db.scalar(answer_before, day_end - day * _DAY_MS, _DAY_MS):
        day += 1
    return day


def _cards_of(col: Collection, decks: list[Reference]) -> str:
    """Includes the cards that a filtered deck has borrowed from them. Subdecks are not implied."""
    ids = ids2str(resolve_deck(col, deck) for deck in decks)
    return f"cards where (+did in {ids} or +odid in {ids})"
