"""Lets several engines take turns on one collection, which only one process can have open."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

_RETRY_SECONDS = 0.002
_TIMEOUT_SECONDS = 60


class HandoverLock:
    """An engine queues for the holder lock inside a turnstile.

    A taken turnstile tells the holder that someone waits, and keeps it from coming straight back in.
    The system frees both locks when a process dies.
    """

    def __init__(self, collection: Path) -> None:
        real_file = collection.resolve()
        self._holder = FileLock(f"{real_file}.holder.lock")
        self._turnstile = FileLock(f"{real_file}.turnstile.lock")

    def acquire(self, give_up: Callable[[], bool] | None = None) -> None:
        """Raises `TimeoutError` if another engine does not let go, or once `give_up` says so."""
        with self._turnstile.acquire(_TIMEOUT_SECONDS, _RETRY_SECONDS, cancel_check=give_up):
            self._holder.acquire(_TIMEOUT_SECONDS, _RETRY_SECONDS, cancel_check=give_up)

    def release(self) -> None:
        self._holder.release()

    def is_awaited(self) -> bool:
        try:
            with self._turnstile.acquire(blocking=False):
                return False
        except Timeout:
            return True
