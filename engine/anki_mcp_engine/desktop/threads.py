"""How a request's thread gets at Anki, which has one thread for its windows and one for collection work."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from anki.collection import Collection
from aqt import mw
from aqt.operations import QueryOp

from ..errors import CollectionUnavailableError
from ..panics import surviving_panics

T = TypeVar("T")

PATIENCE_SECONDS = 8  # Two such waits end before a client gives up, so it learns that nothing was done.
_LONGEST_FREEZE_SECONDS = 1


class BusyError(CollectionUnavailableError):
    def __init__(self) -> None:
        super().__init__("collection is not available: Anki is busy")


def open_collection() -> Collection:
    col: Collection | None = mw.col
    if col is None or col.db is None:  # No profile is open, or a full sync is under way.
        raise CollectionUnavailableError("collection is not available")
    return col


def on_main(work: Callable[[], T]) -> T:
    outcome = start_on_main(work)
    if not wait([outcome], PATIENCE_SECONDS).done and outcome.cancel():
        raise BusyError
    return outcome.result()


def start_on_main(work: Callable[[], T]) -> Future[T]:
    """No error reaches Anki's own handler, which would show a traceback."""
    outcome: Future[T] = Future()

    def run() -> None:
        if not outcome.set_running_or_notify_cancel():
            return
        try:
            with surviving_panics(mw.col):
                outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    mw.taskman.run_on_main(run)
    return outcome


def in_window(work: Callable[[Collection], T]) -> T:
    """Runs `work` on the main thread, after all that Anki has started, such as saving an answer."""
    with collection_thread_held():
        return on_main(lambda: work(open_collection()))


@contextmanager
def collection_thread_held() -> Iterator[None]:
    """Waits in line with Anki's own operations and with other requests, and keeps later ones waiting."""
    held, released = Event(), Event()

    def hold() -> None:
        held.set()
        released.wait()

    try:
        on_main(lambda: mw.taskman.run_in_background(hold))
        if not held.wait(PATIENCE_SECONDS):
            raise BusyError
        yield
    finally:
        released.set()


@contextmanager
def main_thread_held(afterwards: Callable[[], None]) -> Iterator[None]:
    """Keeps the user and other add-ons out until `afterwards` has run on the main thread.

    Work that takes long goes on behind Anki's progress dialog instead, so that the windows stay alive.
    """
    held, released, finished = Event(), Event(), Event()

    def finish() -> None:
        try:
            with surviving_panics(mw.col):
                afterwards()
        except Exception:
            logging.getLogger(__name__).exception("Anki's windows could not be brought up to date")
        finished.set()

    def hold() -> None:
        held.set()
        if released.wait(_LONGEST_FREEZE_SECONDS):
            finish()
        else:
            _show_progress_until(released, then=finish)

    holding = start_on_main(hold)
    if not held.wait(PATIENCE_SECONDS) and holding.cancel():
        raise BusyError
    try:
        yield
    finally:
        released.set()
        if not finished.wait(PATIENCE_SECONDS):
            cause = holding.exception() if holding.done() else None
            logging.getLogger(__name__).error("Anki's windows are not up to date yet", exc_info=cause)


def _show_progress_until(released: Event, then: Callable[[], None]) -> None:
    def close(_: object) -> None:
        mw.progress.finish()
        then()

    # `with_progress` would ignore `without_collection`, and wait for the thread that the request holds.
    mw.progress.start(parent=mw)
    QueryOp(parent=mw, op=lambda _: released.wait(), success=close).without_collection().run_in_background()
