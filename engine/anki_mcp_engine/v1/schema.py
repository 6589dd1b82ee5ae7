"""The JSON Schema of the published methods, in upstream's layout, made from their handlers."""

import inspect
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NewType, Union, get_args, get_origin, get_type_hints, is_typeddict

from ..registry import METHODS, Operation
from ..shapes import JSON_TYPES
from .references import Name

Schema = dict[str, Any]


@cache
def document() -> Schema:
    definitions, entries = {}, {}
    for name, method in sorted(METHODS.items()):
        if method.listing is None:
            continue
        parts = {"params": _params_of(method), "result": _schema_of(_result_of(method))}
        if method.listing["completion"] == "operation":
            parts |= {
                "result": {"type": "object", "required": ["operationId"]},
                "operationResult": parts["result"],
            }
        summary, _, notes = (inspect.getdoc(method.handler) or name).partition("\n\n")
        entry: Schema = {
            "summary": summary,
            "notes": notes.replace("\n", " "),
            "scope": "collection" if method.needs_collection else "application",
            **method.listing,
        }
        for part, schema in parts.items():
            key = f"{name.replace('.', '_')}_{part[0].upper()}{part[1:]}"
            definitions[key] = schema
            entry[part] = {"$ref": f"#/$defs/{key}"}
        entries[name] = entry
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": definitions,
        "x-methods": entries,
    }


def _result_of(method: Operation) -> Any:
    return inspect.signature(method.handler).return_annotation


def _params_of(method: Operation) -> Schema:
    members, required = {}, []
    for parameter in method.signature.parameters.values():
        name, shape = parameter.name.removesuffix("_"), parameter.annotation
        if parameter.default is parameter.empty:
            members[name] = _schema_of(shape)
            required.append(name)
        elif parameter.default is None:  # `None` stands for "not given".
            members[name] = _schema_of(next(iter(get_args(shape)), shape))
        else:
            members[name] = _schema_of(shape) | {"default": parameter.default}
    if method.needs_collection:
        members["session"] = _schema_of(Name)
    return _closed(members, required)


def _schema_of(shape: Any) -> Schema:
    origin, arguments = get_origin(shape), get_args(shape)
    if isinstance(shape, NewType):
        return _schema_of(shape.__supertype__)
    if is_typeddict(shape):
        hints = get_type_hints(shape, include_extras=True)
        return _closed(
            {key: _schema_of(hint) for key, hint in hints.items()}, sorted(shape.__required_keys__)
        )
    if origin is Annotated:
        return _schema_of(arguments[0]) | {
            key: value for rule in arguments[1:] for key, value in rule.keywords.items()
        }
    if origin is Literal:
        return {"enum": arguments}
    if origin is list:
        return {"type": "array", "items": _schema_of(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema_of(arguments[1])}
    if origin in (Union, UnionType):
        return {"anyOf": [_schema_of(argument) for argument in arguments]}
    if shape is float:
        return {"type": "number"}
    if shape in (None, NoneType):
        return {"type": "null"}
    return {"type": JSON_TYPES[shape]} if shape in JSON_TYPES else {}


def _closed(members: dict[str, Schema], required: list[str]) -> Schema:
    return {"type": "object", "properties": members, "required": required, "additionalProperties": False}
