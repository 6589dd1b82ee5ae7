from typing import Annotated, Any, TypedDict

from ...errors import InvalidParamsError
from ...limits import MAX_BATCH_ITEMS
from ...registry import METHODS, method
from ...shapes import Rule
from ..calls import Call
from ..failures import ApiError, Failure, outcome_of
from ..items import Items
from ..references import Name
from ..tasks import find_task, running


class _Named(TypedDict):
    method: Name


class Command(_Named, total=False):
    params: dict[str, Any]


def _call_of(command: Command) -> Call:
    name = command["method"]
    if name == "api.execute" or name not in METHODS or METHODS[name].listing is None:
        raise InvalidParamsError(f"{name} cannot be a command")
    return Call(name, command.get("params", {}))


Commands = Annotated[
    list[Annotated[Command, Rule(_call_of)]],
    Rule(lambda commands: len(commands) <= MAX_BATCH_ITEMS, maxItems=MAX_BATCH_ITEMS),
]


@method("api.execute", "write", listed={"effect": "batch", "completion": "operation"})
def execute(commands: Commands) -> Items:
    """Run methods in order. All are checked first; one that then fails does not stop the rest."""
    task = running.get()
    items: list[dict[str, Any]] = []
    for index, call in enumerate(map(_call_of, commands)):
        task.report(index, len(commands), call.name)
        if task.is_cancelled:
            raise ApiError(Failure.CANCELLED, f"cancelled after {index} commands", {"items": items})
        items.append({"index": index, "method": call.name, **outcome_of(call.run, task.host, task.purpose)})
    task.report(len(commands), len(commands), "done")
    return {"items": items}


@method("operations.get", "read")
def get(operationId: Name) -> dict[str, Any]:
    """Read the state of an operation, and its result or error once it has ended."""
    return find_task(operationId).record


@method("operations.cancel", "write", listed={"effect": "lifecycle"})
def cancel(operationId: Name) -> dict[str, bool]:
    """Stop an operation that is waiting, or api.execute between commands. Nothing is rolled back."""
    return {"requested": find_task(operationId).cancel()}
