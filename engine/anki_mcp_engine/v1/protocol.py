"""JSON-RPC 2.0, as AnkiConnect's API v1 speaks it."""

import json
from typing import Any

from ..host import Host, Purpose
from ..limits import MAX_BATCH_ITEMS
from . import methods  # noqa: F401 (importing them registers them)
from .calls import Call
from .failures import Failure, outcome_of
from .tasks import start

Reply = dict[str, Any]


class V1Protocol:
    def __init__(self, host: Host) -> None:
        self._host = host

    def answer(self, body: bytes, purpose: Purpose | None) -> Reply | list[Reply] | None:
        """Gives nothing, or an empty list, when the body holds only notifications."""
        try:
            message = json.loads(body)
        except (ValueError, RecursionError) as error:
            return _envelope(None, Failure.PARSE_ERROR.saying(error))
        if not isinstance(message, list):
            return self._reply(message, purpose)
        if not 1 <= len(message) <= MAX_BATCH_ITEMS:
            problem = f"a batch holds 1 to {MAX_BATCH_ITEMS} requests"
            return _envelope(None, Failure.INVALID_REQUEST.saying(problem))
        return [reply for request in message if (reply := self._reply(request, purpose))]

    def _reply(self, request: Any, purpose: Purpose | None) -> Reply | None:
        if not _is_request(request):
            return _envelope(None, Failure.INVALID_REQUEST.saying("not a JSON-RPC 2.0 request"))
        if "id" not in request:
            return None  # Only reads may run as notifications, and nobody would see their result.
        name, params = request["method"], request.get("params", {})
        return _envelope(request["id"], outcome_of(self._call, name, params, purpose or Purpose(name)))

    def _call(self, name: str, params: dict[str, Any], purpose: Purpose) -> object:
        call = Call(name, params)
        return start(call, self._host, purpose) if call.is_operation else call.run(self._host, purpose)


def _is_request(request: Any) -> bool:
    return (
        isinstance(request, dict)
        and request.keys() <= {"jsonrpc", "method", "id", "params"}
        and request.get("jsonrpc") == "2.0"
        and isinstance(request.get("method"), str)
        and isinstance(request.get("params", {}), dict)
        and type(request.get("id")) in (str, int, type(None))
    )


def _envelope(request_id: str | int | None, outcome: Reply) -> Reply:
    return {"jsonrpc": "2.0", "id": request_id, **outcome}
