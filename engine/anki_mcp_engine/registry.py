"""Declares what the engine serves: each v6 action and v1 method with its parameters and effect.

The add-on runs on whatever Anki its user has. What that version cannot do is dropped, and the rest stays.
"""

import importlib
import inspect
import logging
import pkgutil
import sys
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from .errors import UnsupportedError
from .host import Session
from .nesting import refuse_deep_nesting
from .shapes import checker

Effect = Literal["read", "write", "history"]
"""`history` is a write that undoes or empties Anki's undo history."""

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Operation:
    """A handler takes the request's parameters by name, after a `session` if it needs the collection."""

    def __init__(
        self,
        handler: Callable[..., Any],
        effect: Effect,
        needs: str | None,
        listing: dict[str, str] | None = None,
    ) -> None:
        self.handler = handler
        self.listing = listing
        """Its entry in the schema of API v1. Actions and `engine.*` methods have none."""
        self._effect = effect
        self.writes = effect != "read"
        self.unavailable_reason = _unavailable_reason(needs)
        parameters = dict(inspect.signature(handler).parameters)
        self.needs_collection = parameters.pop("session", None) is not None
        self.signature = inspect.Signature(list(parameters.values()))
        self._checks = {
            name: checker(parameter.annotation, closed=listing is not None)
            for name, parameter in parameters.items()
        }

    def __call__(self, session: Session | None, params: dict[str, Any]) -> Any:
        self.check(params)
        return self.run(session, params)

    def check(self, params: dict[str, Any]) -> None:
        for name, check in self._checks.items():
            if name in params:
                check(params[name], name)
                refuse_deep_nesting(params[name], name)

    def run(self, session: Session | None, params: dict[str, Any]) -> Any:
        try:
            return self._run(session, params)
        except AttributeError as error:
            if not _belongs_to_anki(error.obj):
                raise
            self.unavailable_reason = f"this Anki lacks {error.name}"
            raise UnsupportedError from error

    def _run(self, session: Session | None, params: dict[str, Any]) -> Any:
        if session is None or not self.needs_collection:
            return self.handler(**params)
        if not self.writes:
            return self.handler(session, **params)
        with session.change(undoable=self._effect == "write"):
            return self.handler(session, **params)


ACTIONS: dict[str, Operation] = {}
METHODS: dict[str, Operation] = {}


def action(effect: Effect, needs: str | None = None) -> Callable[[Handler], Handler]:
    """Serves a function as the v6 action of the same name."""

    def register(handler: Handler) -> Handler:
        # Python then words a missing or unknown parameter just as it does inside the add-on.
        handler.__qualname__ = f"AnkiConnect.{handler.__name__}"
        ACTIONS[handler.__name__] = Operation(handler, effect, needs)
        return handler

    return register


def method(
    name: str, effect: Effect, needs: str | None = None, listed: dict[str, str] | None = None
) -> Callable[[Handler], Handler]:
    """Serves a function as a v1 method.

    A call that Anki lacks is found at first use. Naming it in `needs`, as `module:Class.call`, finds it
    at the start, so that `api.describe` lists the method as unavailable.

    Any method but ours, `engine.*`, is published: its signature as a schema, and its docstring as the
    summary. `listed` gives the `effect` or `completion` that upstream has for it, if that is not the usual.
    """

    def register(handler: Handler) -> Handler:
        usual = {"effect": "read" if effect == "read" else "write", "completion": "completed"}
        listing = None if name.startswith("engine.") else usual | (listed or {})
        METHODS[name] = Operation(handler, effect, needs, listing)
        return handler

    return register


def find(operations: dict[str, Operation], name: str) -> Operation:
    if name not in operations or operations[name].unavailable_reason:
        raise UnsupportedError
    return operations[name]


def register_modules(package: str) -> None:
    """Imports each module of a package, apart from those that need something that this Anki lacks."""
    for module in pkgutil.iter_modules(sys.modules[package].__path__):
        try:
            importlib.import_module(f"{package}.{module.name}")
        except (ImportError, AttributeError) as error:
            logging.getLogger(__name__).warning("%s is left out: %s", module.name, error)


def _unavailable_reason(call: str | None) -> str | None:
    try:
        if call:
            pkgutil.resolve_name(call)
    except (ImportError, AttributeError):
        return f"this Anki lacks {call}"
    return None


def _belongs_to_anki(owner: object) -> bool:
    module = owner.__name__ if inspect.ismodule(owner) else getattr(owner, "__module__", "")
    return module.partition(".")[0] in ("anki", "aqt")
