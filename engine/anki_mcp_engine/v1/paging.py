"""Searches, a page at a time. The matches are frozen at the first page."""

import re
import secrets
import time
from array import array
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

from anki.collection import BrowserColumns, Collection

from ..errors import InvalidParamsError
from ..library import column_by_id
from ..limits import MAX_PAGE_SIZE
from .failures import ApiError, Failure
from .references import Name, between

_KEPT_SECONDS = 600
_MOST_KEPT = 100

Table = Literal["notes", "cards"]
Limit = Annotated[int, between(1, MAX_PAGE_SIZE)]


class Sort(TypedDict):
    column: Name
    direction: Literal["ascending", "descending"]


class _Matches(NamedTuple):
    question: object
    ids: Sequence[int]
    until: float


_kept: dict[str, _Matches] = {}


def search(col: Collection, table: Table, query: str, sort: Sort | None = None) -> Sequence[int]:
    find = col.find_notes if table == "notes" else col.find_cards
    if sort is None:
        return sorted(find(query))
    column = col.get_browser_column(sort["column"])
    if column is None or getattr(column, f"sorting_{table}") == BrowserColumns.SORTING_NONE:
        raise InvalidParamsError(f"{table} cannot be sorted by {sort['column']}")
    return find(query, order=column, reverse=sort["direction"] == "descending")


def page(
    col: Collection,
    table: Table,
    question: object,
    limit: int,
    cursor: str | None,
    find: Callable[[], Sequence[int]],
) -> dict[str, Any]:
    """A cursor works more than once, so that a read whose reply was lost can be sent again."""
    question = (col.path, table, question, limit)
    if cursor is None:
        key, start, ids = secrets.token_hex(8), 0, find()
        if len(ids) > limit:
            _keep(key, _Matches(question, array("q", ids), time.monotonic() + _KEPT_SECONDS))
    else:
        key, _, offset = cursor.partition(".")
        matches = _kept.get(key)
        if matches is None or matches.until < time.monotonic() or not re.fullmatch("[0-9]{1,9}", offset):
            raise ApiError(Failure.STALE_CURSOR, "the cursor is unknown or has expired: search again")
        if matches.question != question:
            raise InvalidParamsError("a cursor needs the parameters of its first page")
        start, ids = int(offset), matches.ids
    end = start + limit
    present = column_by_id(col, table, "id", ids[start:end])
    return {
        "ids": [str(row) for row in ids[start:end] if row in present],
        "nextCursor": f"{key}.{end}" if end < len(ids) else None,
    }


def _keep(key: str, matches: _Matches) -> None:
    _kept[key] = matches
    for oldest in list(_kept):
        if len(_kept) > _MOST_KEPT or _kept[oldest].until < time.monotonic():
            del _kept[oldest]
