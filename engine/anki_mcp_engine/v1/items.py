"""Results of methods that take a list: one outcome for each input, in order."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from anki.collection import Collection

from ..errors import MissingError
from ..library import column_by_id
from .failures import outcome_of

T = TypeVar("T")
Items = dict[str, list[dict[str, Any]]]


def each(inputs: Iterable[T], work: Callable[[T], object]) -> Items:
    return {"items": [{"index": index, **outcome_of(work, item)} for index, item in enumerate(inputs)]}


def acknowledged(
    col: Collection, table: str, column: str, ids: list[str], change: Callable[[list[Any]], object]
) -> Items:
    """Changes the rows that exist in one go, and says for each whether this column changed."""
    before = column_by_id(col, table, column, map(int, ids))
    change(list(before))
    after = column_by_id(col, table, column, before)

    def acknowledge(row: int) -> dict[str, bool]:
        if row not in before:
            raise MissingError(f"{table.removesuffix('s').title()} was not found: {row}")
        return {"changed": before[row] != after.get(row)}

    return each(map(int, ids), acknowledge)
