"""A panic in Anki's library leaves its lock on the collection poisoned, and every later call panics too."""

from collections.abc import Iterator
from contextlib import contextmanager

from anki._backend import RustBackend
from anki.collection import Collection

from .errors import CrashError


@contextmanager
def surviving_panics(col: Collection | None) -> Iterator[None]:
    """Raises `CrashError` for a panic, once the collection works again."""
    try:
        yield
    except BaseException as error:
        # The class is no `Exception`, and cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        if col is not None and col.db is not None and _is_poisoned(col):
            _reopen(col)
        raise CrashError(error) from error


def _is_poisoned(col: Collection) -> bool:
    try:
        col.undo_status()
    except BaseException:
        return True
    return False


def _reopen(col: Collection) -> None:
    """Dropping the Rust half closes the file, and rolls back a half-done write. Anki's undo history is lost.

    The Python half stays, since desktop Anki and its add-ons hold on to it.
    """
    col._backend._backend = RustBackend()._backend
    col.close_for_full_sync()
    col.reopen()
