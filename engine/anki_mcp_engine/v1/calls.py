"""A method with its parameters, checked before it waits for its turn."""

import hashlib
import secrets
from keyword import iskeyword
from typing import Any

from ..errors import InvalidParamsError
from ..host import Host, Purpose, Session
from ..registry import METHODS, find
from .failures import ApiError, Failure

_THIS_START = secrets.token_hex()


class Call:
    def __init__(self, name: str, params: dict[str, Any]) -> None:
        self.name = name
        self._method = method = find(METHODS, name)
        self.is_operation = method.listing is not None and method.listing["completion"] == "operation"
        # A handler takes `from` as `from_`.
        self._params = {f"{key}_" if iskeyword(key) else key: value for key, value in params.items()}
        self.session_id = self._params.pop("session", None) if method.needs_collection else None
        try:
            method.signature.bind(**self._params)
        except TypeError as error:
            raise InvalidParamsError(str(error)) from error
        method.check(self._params)

    def run(self, host: Host, purpose: Purpose) -> object:
        if not self._method.needs_collection:
            return self._method.run(None, self._params)
        return host.run(self._in_turn, purpose if self._method.writes else None)

    def _in_turn(self, session: Session) -> object:
        if self.session_id is not None and self.session_id != session_id_of(session):
            raise ApiError(Failure.STALE_SESSION, "the session has ended: ask collection.get for the new one")
        return self._method.run(session, self._params)


def session_id_of(session: Session) -> str:
    """Changes with a restart, another profile or another collection."""
    return hashlib.sha256(f"{_THIS_START} {session.col.path} {session.col.crt}".encode()).hexdigest()[:24]
