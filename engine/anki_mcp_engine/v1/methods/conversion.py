"""Changing the type of notes, which makes the next sync a full one."""

import hashlib
from collections.abc import Sequence
from typing import Any, TypedDict

from anki.collection import Collection
from anki.models import ChangeNotetypeInfo, NotetypeDict

from ...errors import InvalidParamsError, MissingError
from ...host import Session
from ...library import column_by_id
from ...registry import method
from ..failures import ApiError, Failure
from ..references import Id, Name, Reference, resolve_note_type, summary

_NONE = -1


class Mapping(TypedDict):
    target: Name
    source: Name | None


@method("notes.planConversion", "read")
def plan_conversion(session: Session, source: Reference, target: Reference) -> dict[str, Any]:
    """Suggest how fields and templates map from one note type to another, with a token for notes.convert."""
    old, new = resolve_note_type(session.col, source), resolve_note_type(session.col, target)
    info = _info(session.col, old, new)
    return {
        "source": summary(old["id"], old["name"]),
        "target": summary(new["id"], new["name"]),
        "fields": _named(info.input.new_fields, info.old_field_names, info.new_field_names),
        "templates": _named(info.input.new_templates, info.old_template_names, info.new_template_names),
        "token": _token(old, new),
    }


@method("notes.convert", "write")
def convert(
    session: Session,
    ids: list[Id],
    target: Reference,
    fields: list[Mapping],
    templates: list[Mapping],
    planToken: Name,
) -> dict[str, int]:
    """Change notes of one type to another, as notes.planConversion suggests. It forces a full sync.

    Fields and cards that no mapping names as a source are lost. A cloze type takes no templates.
    """
    col = session.col
    types = column_by_id(col, "notes", "mid", map(int, ids))
    if missing := [note_id for note_id in ids if int(note_id) not in types]:
        raise MissingError(f"Note was not found: {missing[0]}")
    if not types:
        return {"changedCount": 0}
    if len(set(types.values())) > 1:
        raise InvalidParamsError("the notes must be of one note type")
    old, new = resolve_note_type(col, {"id": str(types[int(ids[0])])}), resolve_note_type(col, target)
    if planToken != _token(old, new):
        raise ApiError(Failure.CONFLICT, "the plan is not for these note types as they are now")

    info = _info(col, old, new)
    request = info.input
    template_names = [] if request.is_cloze else info.new_template_names
    request.note_ids.extend(types)
    request.new_fields[:] = _numbered("fields", fields, info.old_field_names, info.new_field_names)
    request.new_templates[:] = _numbered("templates", templates, info.old_template_names, template_names)
    col.models.change_notetype_of_notes(request)
    return {"changedCount": len(types)}


def _info(col: Collection, old: NotetypeDict, new: NotetypeDict) -> ChangeNotetypeInfo:
    return col.models.change_notetype_info(old_notetype_id=old["id"], new_notetype_id=new["id"])


def _named(sources: Sequence[int], old: Sequence[str], new: Sequence[str]) -> list[Mapping]:
    return [
        {"target": new[index], "source": None if source == _NONE else old[source]}
        for index, source in enumerate(sources)
    ]


def _numbered(name: str, mappings: list[Mapping], old: Sequence[str], new: Sequence[str]) -> list[int]:
    if sorted(mapping["target"] for mapping in mappings) != sorted(new):
        raise InvalidParamsError(f"{name} must have each of these targets once: {list(new)}")
    sources = {mapping["target"]: mapping["source"] for mapping in mappings}
    used = [source for source in sources.values() if source is not None]
    if len(set(used) & set(old)) != len(used):
        raise InvalidParamsError(f"{name} can have each of these sources at most once: {list(old)}")
    numbers: dict[str | None, int] = {source: number for number, source in enumerate(old)}
    return [numbers.get(sources[target], _NONE) for target in new]


def _token(*note_types: NotetypeDict) -> str:
    layout = [(each["id"], [part["name"] for part in each["flds"] + each["tmpls"]]) for each in note_types]
    return hashlib.sha256(repr(layout).encode()).hexdigest()[:24]
