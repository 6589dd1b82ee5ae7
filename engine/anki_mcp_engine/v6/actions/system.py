from typing import Any

from ...errors import EngineError, InvalidParamsError
from ...host import Session
from ...registry import ACTIONS, action

API_VERSION = 6
_ENVELOPE_ACTIONS = ("multi", "requestPermission")  # The protocol answers these itself.


@action("read")
def version() -> int:
    return API_VERSION


@action("read")
def apiReflect(scopes: Any = None, actions: Any = None) -> dict[str, list[str]]:
    if not isinstance(scopes, list):
        raise InvalidParamsError("scopes has invalid value")
    if not isinstance(actions, list | None):
        raise InvalidParamsError("actions has invalid value")
    if "actions" not in scopes:
        return {"scopes": []}
    served = sorted(
        [
            *(name for name, operation in ACTIONS.items() if not operation.unavailable_reason),
            *_ENVELOPE_ACTIONS,
        ]
    )
    listed = served if actions is None else [name for name in actions if name in served]
    return {"scopes": ["actions"], "actions": listed}


@action("read")
def getActiveProfile(session: Session) -> str:
    return session.profile


@action("write")
def sync() -> None:
    raise EngineError("sync: auth not configured")
