"""The envelope around actions: keys, reply versions, errors and `multi`."""

import json
from itertools import groupby
from typing import Any, TypedDict

from ..api_key import ApiKey
from ..errors import EngineError
from ..host import Host, Purpose, Session
from ..registry import ACTIONS, find
from ..shapes import checker
from .actions.system import API_VERSION

_LAST_BARE_VERSION = 4


class Request(TypedDict, total=False):
    action: str
    version: int
    params: dict[str, Any]
    key: Any


_check_request = checker(Request)
_check_requests = checker(list[Request])


class V6Protocol:
    def __init__(self, host: Host, key: ApiKey) -> None:
        self._host = host
        self._key = key

    def answer(self, body: bytes, purpose: Purpose | None) -> object:
        try:
            request = json.loads(body)
            _check_request(request, "request")
            if "action" not in request:
                raise EngineError("'action' is a required property")
        except Exception as error:
            return _failure(error)
        return self._replies([request], purpose)[0]

    def _replies(self, requests: list[Request], purpose: Purpose | None) -> list[object]:
        """Neighbours that need the collection share a turn. Window actions must run between turns."""
        replies: list[object] = []
        for needs_collection, neighbours in groupby(requests, self._needs_collection):
            if needs_collection:
                replies += self._in_one_turn(list(neighbours), purpose)
            else:
                replies += [self._reply(None, request, purpose) for request in neighbours]
        return replies

    def _in_one_turn(self, requests: list[Request], purpose: Purpose | None) -> list[object]:
        writes = [request["action"] for request in requests if ACTIONS[request["action"]].writes]
        try:
            return self._host.run(
                lambda session: [self._reply(session, request, purpose) for request in requests],
                (purpose or Purpose(writes[0])) if writes else None,
            )
        except Exception as error:
            return [_failure(error)] * len(requests)

    def _needs_collection(self, request: Request) -> bool:
        operation = ACTIONS.get(request.get("action", ""))
        return operation is not None and operation.needs_collection and self._authorized(request)

    def _authorized(self, request: Request) -> bool:
        offered = request.get("key")
        # The add-on also refuses a key when it has none to compare with.
        return self._key.matches(offered) if self._key.required else offered is None

    def _reply(self, session: Session | None, request: Request, purpose: Purpose | None) -> object:
        try:
            result = self._perform(session, request, purpose)
        except Exception as error:
            return _failure(error)
        if request.get("version", _LAST_BARE_VERSION) <= _LAST_BARE_VERSION:
            return result
        return {"result": result, "error": None}

    def _perform(self, session: Session | None, request: Request, purpose: Purpose | None) -> object:
        name = request.get("action", "")
        if name == "requestPermission":
            return {"permission": "granted", "requireApikey": self._key.required, "version": API_VERSION}
        if not self._authorized(request):
            raise EngineError("valid api key must be provided")
        if name == "multi":
            return self._replies(_inner_requests(request), purpose)
        return find(ACTIONS, name)(session, request.get("params", {}))


def _inner_requests(multi: Request) -> list[Request]:
    requests: Any = multi.get("params", {}).get("actions")
    _check_requests(requests, "actions")
    return list(requests)


def _failure(error: Exception) -> object:
    return {"result": None, "error": str(error)}
