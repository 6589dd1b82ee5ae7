"""Creates, opens and closes the collection, always under the handover lock."""

import re
import shutil
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from anki.collection import Collection
from anki.errors import DBError

from ..errors import CollectionUnavailableError
from .handover import HandoverLock
from .other_holders import is_open_elsewhere

_HELD_ELSEWHERE = "collection is open in another program"
_LOCK_WAITS = (0.05, 0.2, 0.5, 1, 2, 4)
_ANKI_LOCKED = "Anki already open"  # Never translated, and the only sign of this cause.
_SQLITE_REASON = re.compile(r'Some\(\\"(.+?)\\"\)')  # Anki wraps it in a dump of Rust structures.


class CollectionFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = HandoverLock(path)
        self._col: Collection | None = None

    @property
    def is_open(self) -> bool:
        return self._col is not None

    def is_awaited(self) -> bool:
        return self._lock.is_awaited()

    def create_if_missing(self, fill: Callable[[Collection], None] | None) -> None:
        if self.path.exists():
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._lock.acquire()
        try:
            if not self.path.exists():  # Another engine may have come first.
                self._create(fill)
        finally:
            self._lock.release()

    def open(self, give_up: Callable[[], bool]) -> Collection:
        if self._col is not None and self._col.db is None:
            self.close()  # Reopening it for a backup failed.
        if self._col is None:
            try:
                self._col = self._lock_and_open(give_up)
            except Exception as error:
                raise CollectionUnavailableError(_explain(error)) from error
        return self._col

    def close(self) -> None:
        if self._col is not None:
            self._col.close()
            self._col = None
            self._lock.release()

    def _lock_and_open(self, give_up: Callable[[], bool]) -> Collection:
        # Anki would quietly put an empty collection in the place of one that has gone.
        if not self.path.is_file():
            raise FileNotFoundError(f"no such file: {self.path}")
        self._lock.acquire(give_up)
        try:
            if is_open_elsewhere(self.path):
                raise BlockingIOError
            # Always a new object: the old one's caches miss what other programs have changed.
            return Collection(str(self.path))
        except BaseException:
            self._lock.release()
            raise

    def _create(self, fill: Callable[[Collection], None] | None) -> None:
        """Builds aside and moves the file in last, so that a kill never leaves half a collection."""
        draft_folder = Path(f"{self.path}.partial")
        shutil.rmtree(draft_folder, ignore_errors=True)
        draft_folder.mkdir()
        draft = draft_folder / self.path.name
        with closing(Collection(str(draft))) as col:
            if fill:
                fill(col)
        media = Path(col.media.dir())
        shutil.copytree(media, self.path.with_name(media.name), dirs_exist_ok=True)
        # SQLite would replay a deleted collection's journal into the new one.
        Path(f"{self.path}-wal").unlink(missing_ok=True)
        _replace_when_free(draft, self.path)
        shutil.rmtree(draft_folder, ignore_errors=True)


def _replace_when_free(source: Path, target: Path) -> None:
    """On Windows a virus scanner or an indexer holds a new file for a moment, and a rename then fails."""
    for seconds in _LOCK_WAITS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


def _explain(error: Exception) -> str:
    is_locked = isinstance(error, DBError) and _ANKI_LOCKED in str(error)
    if is_locked or isinstance(error, TimeoutError | BlockingIOError):
        return _HELD_ELSEWHERE
    reason = _SQLITE_REASON.search(str(error))
    return f"collection cannot be opened: {reason[1] if reason else error}"
