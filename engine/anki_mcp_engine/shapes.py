"""Checks decoded JSON against type annotations, so that a handler's signature is its schema."""

import json
import reprlib
from collections.abc import Callable, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NewType, Union, get_args, get_origin, get_type_hints, is_typeddict

from .errors import InvalidParamsError

Check = Callable[[Any, str], None]
"""Takes a value and the name to call it by in an error."""

JSON_TYPES = {int: "integer", str: "string", bool: "boolean", list: "array", dict: "object"}


class MissingMemberError(InvalidParamsError):
    """Its text is the quoted name alone, which is how AnkiConnect reports a missing member."""


class Rule:
    """Narrows a type inside `Annotated`: `holds` tests a value, and `keywords` say so in JSON Schema."""

    def __init__(self, holds: Callable[[Any], object] = lambda _: True, **keywords: object) -> None:
        self.holds = holds
        self.keywords = keywords


@cache
def checker(shape: Any, closed: bool = False) -> Check:
    """Supports JSON's types, `Any`, `X | None`, `Literal`, `Annotated`, `NewType` and `TypedDict`.

    If `closed`, a `TypedDict` takes no members but its own.
    """
    origin, arguments = get_origin(shape), get_args(shape)
    if shape is Any:
        return lambda _value, _name: None
    if isinstance(shape, NewType):
        return checker(shape.__supertype__, closed)
    if is_typeddict(shape):
        return _record(shape, closed)
    if origin is Annotated:
        return _ruled(checker(arguments[0], closed), arguments[1:])
    if origin is Literal:
        return _choice(arguments)
    if origin is list:
        return _array(checker(arguments[0], closed))
    if origin is dict:
        return _mapping(checker(arguments[1], closed))
    if origin in (Union, UnionType):
        (present,) = set(arguments) - {NoneType}
        return _nullable(checker(present, closed))
    if shape is float:
        return lambda value, name: None if type(value) is float else _expect(int, value, name)
    if shape not in JSON_TYPES:
        raise TypeError(f"{shape} has no JSON form")
    return lambda value, name: None if type(value) is shape else _expect(shape, value, name)


def _expect(kind: type, value: Any, name: str) -> None:
    if type(value) is not kind:
        raise InvalidParamsError(f"{reprlib.repr(value)} is not of type '{JSON_TYPES[kind]}' in {name}")


def _ruled(check_type: Check, rules: Sequence[Rule]) -> Check:
    def check(value: Any, name: str) -> None:
        check_type(value, name)
        for rule in rules:
            if not rule.holds(value):
                raise InvalidParamsError(
                    f"{reprlib.repr(value)} is not {json.dumps(rule.keywords)} in {name}"
                )

    return check


def _choice(choices: tuple[object, ...]) -> Check:
    def check(value: Any, name: str) -> None:
        if not any(type(value) is type(choice) and value == choice for choice in choices):
            raise InvalidParamsError(f"{reprlib.repr(value)} is not one of {json.dumps(choices)} in {name}")

    return check


def _nullable(check_present: Check) -> Check:
    return lambda value, name: None if value is None else check_present(value, name)


def _array(check_item: Check) -> Check:
    def check(value: Any, name: str) -> None:
        _expect(list, value, name)
        for item in value:
            check_item(item, name)

    return check


def _mapping(check_item: Check) -> Check:
    def check(value: Any, name: str) -> None:
        _expect(dict, value, name)
        for key, item in value.items():
            check_item(item, f"{name}.{key}")

    return check


def _record(shape: Any, closed: bool) -> Check:
    hints = get_type_hints(shape, include_extras=True)
    members = {key: checker(member, closed) for key, member in hints.items()}
    required = shape.__required_keys__

    def check(value: Any, name: str) -> None:
        _expect(dict, value, name)
        if closed and (unknown := value.keys() - members):
            raise InvalidParamsError(f"unknown member {min(unknown)!r} in {name}")
        for key, check_member in members.items():
            if key in value:
                check_member(value[key], f"{name}.{key}")
            elif key in required:
                raise MissingMemberError(repr(key))

    return check
