"""Finds unused ids near given ones. An id is a time of creation, so a new one stays close to the old."""

from typing import Literal

from anki.collection import Collection

from .library import database

_BLOCK = 4096


class FreeIds:
    """What was made in bulk has thousands of adjacent ids, so each run of those is walked only once."""

    def __init__(self, col: Collection, used_between: str, step: Literal[-1, 1]) -> None:
        """`used_between` is a query for the used ids from `?1` to `?2`."""
        self._col, self._query, self._step = col, used_between, step
        self._blocks: set[int] = set()
        self._next: dict[int, int] = {}
        """For each used id, where to look on."""

    def take(self, wanted: int) -> int:
        """The nearest free id in the direction of `step`, which then counts as used."""
        passed = []
        while self._is_used(wanted):
            passed.append(wanted)
            wanted = self._next[wanted]
        self._next.update(dict.fromkeys([*passed, wanted], wanted + self._step))
        return wanted

    def reserve(self, used: int) -> None:
        self._next[used] = used + self._step

    def _is_used(self, candidate: int) -> bool:
        first = candidate - candidate % _BLOCK
        if first not in self._blocks:
            self._blocks.add(first)
            for used in database(self._col).list(self._query, first, first + _BLOCK - 1):
                self.reserve(used)
        return candidate in self._next
