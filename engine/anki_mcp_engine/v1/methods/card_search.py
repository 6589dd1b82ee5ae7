"""Sorts, counts and dates the cards of a search, in one request each."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Any, Literal

from anki import consts
from anki.cards import CardId
from anki.collection import Collection
from anki.utils import ids2str

from ...host import Session
from ...library import DAY_SECONDS, FIRST_TIMESTAMP, column_by_id, database, today
from ...registry import method
from ..references import between

SortKey = Literal["due", "lapses", "interval", "ease", "retrievability"]
Count = Annotated[int, between(0, 2**53)]

_DUE = "(case when odue then odue else due end)"
_FURTHEST_DAYS = 50_000


@method("engine.findCards", "read")
def find_cards(
    session: Session,
    query: str,
    offset: Count,
    limit: Count,
    sort: SortKey | None = None,
    descending: bool = False,
) -> dict[str, Any]:
    """Ties are in the order of their ids. So are the cards without a value, which come last."""
    col = session.col
    value = _sort_value(col, sort) if sort else "1.0"
    ids = col.find_cards(query, order=f"{value} {'desc' if descending else 'asc'} nulls last, c.id")
    page = ids[offset : offset + limit]
    note_ids = column_by_id(col, "cards", "nid", page)
    dates, memories = _due_dates(col, page), _memories(col, page)
    return {
        "count": len(ids),
        "isSorted": None not in column_by_id(col, "cards c", value, ids[:1]).values(),
        "cards": [
            {
                "cardId": card,
                "noteId": note_ids[card],
                "dueDate": dates.get(card),
                "memory": memories.get(card),
            }
            for card in page
        ],
    }


@method("engine.countCards", "read")
def count_cards(session: Session, queries: list[str]) -> list[int]:
    return [len(session.col.find_cards(query)) for query in queries]


@method("engine.getDueDates", "read")
def get_due_dates(session: Session, cardIds: list[CardId]) -> list[tuple[int, str]]:
    return list(_due_dates(session.col, cardIds).items())


@method("engine.getDayNumber", "read")
def get_day_number(session: Session) -> int:
    """Today, in the numbering of a review card's `due`."""
    return session.col.sched.today


def _sort_value(col: Collection, sort: SortKey) -> str:
    """SQL for what Anki's `prop:` search compares, or null for a card that it never finds."""
    if sort == "retrievability":
        return f"cast({_retrievability(col)} * 1000 as integer)"
    if sort == "due":
        days = (
            f"case when queue in ({consts.QUEUE_TYPE_REV}, {consts.QUEUE_TYPE_DAY_LEARN_RELEARN})"
            f" then {_DUE} - {col.sched.today}"
            f" when queue in ({consts.QUEUE_TYPE_LRN}, {consts.QUEUE_TYPE_PREVIEW})"
            f" then ({_DUE} - {col.sched.day_cutoff}) / {DAY_SECONDS} end"
        )
        return f"case when abs({days}) < {_FURTHEST_DAYS} then {days} end"
    return {"lapses": "lapses", "interval": "nullif(max(ivl, 0), 0)", "ease": "nullif(factor, 0)"}[sort]


def _due_dates(col: Collection, ids: Iterable[int]) -> dict[int, str]:
    """New, suspended and buried cards have none. A card in a filtered deck has that of its home deck."""
    date, day_number, day_end = today(col), col.sched.today, col.sched.day_cutoff
    rows = database(col).all(
        f"select id, {_DUE} from cards where id in {ids2str(ids)} and queue > 0 and type != ?",
        consts.CARD_TYPE_NEW,
    )
    dates = {}
    for card_id, due in rows:
        days = (due - day_end) // DAY_SECONDS + 1 if due >= FIRST_TIMESTAMP else due - day_number
        with suppress(OverflowError):  # A damaged card can be due after the year 9999.
            dates[card_id] = (date + timedelta(days=days)).isoformat()
    return dates


def _memories(col: Collection, ids: Iterable[int]) -> dict[int, dict[str, float]]:
    rows = database(col).all(
        f"select id, extract_fsrs_variable(data, 's'), extract_fsrs_variable(data, 'd'),"
        f" {_retrievability(col)} from cards c where id in {ids2str(ids)}"
    )
    keys = ("stability", "difficulty", "retrievability")
    return {card: dict(zip(keys, values, strict=True)) for card, *values in rows if None not in values}


def _retrievability(col: Collection) -> str:
    """SQL with the function that Anki's own searches use. Since 25.09 it also takes the time."""
    name = "extract_fsrs_retrievability"
    count = database(col).scalar("select narg from pragma_function_list where name = ?", name)
    arguments = ("c.data", _DUE, "ivl", col.sched.today, col.sched.day_cutoff, int(time.time()))[:count]
    return f"case when type != {consts.CARD_TYPE_NEW} then {name}({', '.join(map(str, arguments))}) end"
