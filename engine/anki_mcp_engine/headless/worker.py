"""Runs all collection work on one thread, in arrival order."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from anki.collection import Collection

from ..errors import CollectionUnavailableError, EngineError
from ..host import Purpose, Session
from ..panics import surviving_panics
from ..v1.methods.rating_undo import is_rating_latest
from .backup import ensure_backup_today
from .collection_file import CollectionFile

T = TypeVar("T")

_HANDOVER_POLL_SECONDS = 0.02
_SIGNAL_POLL_SECONDS = 0.5  # On Windows a signal does not interrupt a wait.
_IDLE_FACTOR_AFTER_RATING = 12
_STOPPING = "engine is stopping"


class _Job(NamedTuple):
    work: Callable[[Session], Any]
    outcome: Future[Any]


class _Turn:
    """The headless `Session`: it refuses changes until the day's backup exists."""

    def __init__(self, col: Collection, backups: Path) -> None:
        self.col = col
        self.profile = Path(col.path).parent.name  # Anki names a profile's folder after it.
        self._backups = backups

    @contextmanager
    def change(self, *, undoable: bool = True) -> Iterator[None]:
        if self._backup_failure:
            raise EngineError(f"backup failed: {self._backup_failure}")
        yield

    @cached_property
    def _backup_failure(self) -> Exception | None:
        """Tried once a turn, however many writes a `multi` holds."""
        try:
            ensure_backup_today(self.col, self._backups)
        except Exception as error:
            return error
        return None


class Worker:
    """The headless `Host`. It keeps the collection open only while nobody else is likely to want it."""

    def __init__(self, file: CollectionFile, backups: Path, idle_seconds: float) -> None:
        self._file = file
        self._backups = backups
        self._idle_seconds = self._close_after = idle_seconds
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._admission = threading.Lock()
        self._stopping = False

    def run(self, work: Callable[[Session], T], purpose: Purpose | None) -> T:
        outcome: Future[T] = Future()
        with self._admission:
            if self._stopping:
                raise CollectionUnavailableError(_STOPPING)
            self._jobs.put(_Job(work, outcome))
        return outcome.result()

    def stop(self) -> None:
        """Lets the request under way finish. Takes no lock, so that a signal handler can call it."""
        self._stopping = True
        self._jobs.put(None)

    def serve(self) -> None:
        """Works until stopped."""
        last_used = time.monotonic()
        try:
            while not self._stopping:
                if job := self._next_job():
                    self._perform(job)
                    last_used = time.monotonic()
                idle = time.monotonic() - last_used >= self._close_after
                if self._file.is_open and (idle or self._file.is_awaited()):
                    self._file.close()
            self._file.close()
        finally:
            self._refuse_waiting_jobs()

    def _next_job(self) -> _Job | None:
        try:
            return self._jobs.get(
                timeout=_HANDOVER_POLL_SECONDS if self._file.is_open else _SIGNAL_POLL_SECONDS
            )
        except Empty:
            return None

    def _perform(self, job: _Job) -> None:
        try:
            with surviving_panics(None):
                col = self._file.open(give_up=lambda: self._stopping)
            with surviving_panics(col):
                # Asking for the day makes Anki unbury cards once it has rolled over, as the desktop does.
                _ = col.sched.today
                result = job.work(_Turn(col, self._backups))
                # Closing the collection empties Anki's undo history.
                can_undo_rating = col.db is not None and is_rating_latest(col)
            self._close_after = self._idle_seconds * (_IDLE_FACTOR_AFTER_RATING if can_undo_rating else 1)
            job.outcome.set_result(result)
        except Exception as error:
            job.outcome.set_exception(error)

    def _refuse_waiting_jobs(self) -> None:
        with self._admission:
            self._stopping = True
        while not self._jobs.empty():
            if job := self._jobs.get():
                job.outcome.set_exception(CollectionUnavailableError(_STOPPING))
