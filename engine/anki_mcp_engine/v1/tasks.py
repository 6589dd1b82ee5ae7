"""What API v1 calls operations: calls that answer with a handle, and run in the background in order."""

import time
from contextvars import ContextVar
from threading import Lock, Thread
from typing import Any
from uuid import uuid4

from ..errors import MissingError
from ..host import Host, Purpose
from ..limits import MAX_ACTIVE_OPERATIONS, MAX_RETAINED_OPERATIONS, OPERATION_RETENTION_SECONDS
from .calls import Call
from .failures import ApiError, Failure, outcome_of
from .references import timestamp

running: ContextVar["Task"] = ContextVar("running")

_tasks: dict[str, "Task"] = {}
_lock = Lock()


class Task:
    def __init__(self, call: Call, host: Host, purpose: Purpose, previous: Thread | None) -> None:
        self.host, self.purpose = host, purpose
        self.handle: dict[str, Any] = {
            "operationId": uuid4().hex,
            "method": call.name,
            "session": call.session_id,
        }
        self.is_cancelled = False
        self.updated_at = time.time()
        self.record = {**self.handle, "createdAt": timestamp(self.updated_at), "progress": None}
        self._update(state="queued", cancellable=True)
        self.thread = Thread(target=self._run, args=(call, previous), daemon=True)

    @property
    def is_final(self) -> bool:
        return self.record["state"] not in ("queued", "running")

    def cancel(self) -> bool:
        with _lock:
            if self.is_final:
                return False
            if not self.record["cancellable"]:
                raise ApiError(Failure.UNSUPPORTED_CAPABILITY, "this operation cannot stop once it runs")
            self.is_cancelled = True
            if self.record["state"] == "queued":
                self._update(state="cancelled", cancellable=False, **Failure.CANCELLED.saying("cancelled"))
            return True

    def report(self, completed: int, total: int, message: str) -> None:
        self._update(progress={"completed": completed, "total": total, "message": message})

    def _run(self, call: Call, previous: Thread | None) -> None:
        if previous:
            previous.join()
        with _lock:
            if self.is_cancelled:
                return
            self._update(state="running", cancellable=call.name == "api.execute")
        running.set(self)
        outcome = outcome_of(call.run, self.host, self.purpose)
        state = "succeeded" if "result" in outcome else "cancelled" if self.is_cancelled else "failed"
        self._update(state=state, cancellable=False, **outcome)

    def _update(self, **members: Any) -> None:
        """Replaces the record whole, since other threads read it."""
        self.updated_at = time.time()
        self.record = {**self.record, **members, "updatedAt": timestamp(self.updated_at)}


def start(call: Call, host: Host, purpose: Purpose) -> object:
    with _lock:
        _forget_old()
        if sum(not task.is_final for task in _tasks.values()) >= MAX_ACTIVE_OPERATIONS:
            raise ApiError(Failure.BUSY, f"{MAX_ACTIVE_OPERATIONS} operations are under way")
        latest = next(reversed(_tasks.values()), None)
        task = Task(call, host, purpose, latest.thread if latest else None)
        _tasks[task.handle["operationId"]] = task
        task.thread.start()
    return task.handle


def find_task(operation_id: str) -> Task:
    if task := _tasks.get(operation_id):
        return task
    raise MissingError(f"operation was not found: {operation_id}")


def _forget_old() -> None:
    ended = [key for key, task in _tasks.items() if not task.thread.is_alive()]
    for later, key in enumerate(reversed(ended)):
        age = time.time() - _tasks[key].updated_at
        if later >= MAX_RETAINED_OPERATIONS or age > OPERATION_RETENTION_SECONDS:
            del _tasks[key]
