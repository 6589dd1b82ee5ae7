"""Gives each request the collection to itself, between the things that the user does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from anki.collection import Collection, OpChanges
from aqt import mw

from ..host import Purpose, Session
from ..panics import surviving_panics
from .editors import save_editors
from .screen import Screen
from .threads import collection_thread_held, main_thread_held, open_collection
from .undo_step import UndoStep

T = TypeVar("T")

_ANYTHING = OpChanges(**{field.name: True for field in OpChanges.DESCRIPTOR.fields})
_SIDE_EFFECT = Purpose("createDeck")  # The one change that a read can make.


class _Turn:
    """The desktop `Session`: it gathers changes into an undo step, and tells the windows of them."""

    def __init__(self, step: UndoStep) -> None:
        self._step = step
        self._screen: Screen | None = None
        self._changes = OpChanges()

    @property
    def col(self) -> Collection:
        return open_collection()

    @property
    def profile(self) -> str:
        return str(mw.pm.name)

    @contextmanager
    def change(self, *, undoable: bool = True) -> Iterator[None]:
        if self._screen is None:
            self._screen = Screen(self.col)
            self._step.resume(self.col)
        if undoable:
            self._step.open(self.col)
        else:
            self._step.drop_if_empty(self.col)
        try:
            yield
        finally:
            gathered = self._step.gather(self.col) if undoable else None
            self._changes.MergeFrom(gathered or _ANYTHING)

    def finish(self) -> None:
        if self._screen is not None:
            self._step.drop_if_empty(self.col)
            self._screen.update(self._changes)


class Desktop:
    """The desktop `Host`."""

    def __init__(self) -> None:
        self._latest = UndoStep(_SIDE_EFFECT)

    def run(self, work: Callable[[Session], T], purpose: Purpose | None) -> T:
        if purpose:
            save_editors()
        with collection_thread_held():
            turn = _Turn(self._step_for(purpose))
            with main_thread_held(afterwards=turn.finish), surviving_panics(open_collection()):
                return work(turn)

    def _step_for(self, purpose: Purpose | None) -> UndoStep:
        if purpose is None:
            return UndoStep(_SIDE_EFFECT)
        if purpose.call_id is None or purpose != self._latest.purpose:
            self._latest = UndoStep(purpose)
        return self._latest
