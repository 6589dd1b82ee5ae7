"""What the engine needs from the program that owns the collection."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, TypeVar

from anki.collection import Collection

T = TypeVar("T")


class Purpose(NamedTuple):
    """What a request writes for. Requests with one `call_id` are parts of one piece of work."""

    name: str
    call_id: str | None = None


class Session(Protocol):
    """One request's uninterrupted turn on the collection."""

    @property
    def col(self) -> Collection: ...

    @property
    def profile(self) -> str: ...

    def change(self, *, undoable: bool = True) -> AbstractContextManager[None]:
        """Brackets every change. The host may refuse it on entry.

        On exit a host can call `merge_undo_entries`, which makes the request one undo step and says what
        changed. Anki keeps only 30 steps, so a loop of changes brackets each round. Brackets nest.
        A change that undoes or empties Anki's history cannot be a step in it, and is not `undoable`.
        """


class Host(Protocol):
    def run(self, work: Callable[[Session], T], purpose: Purpose | None) -> T:
        """Runs `work` when its turn comes, or raises `CollectionUnavailableError`. Any thread may call.

        Work that only reads has no purpose.
        """
