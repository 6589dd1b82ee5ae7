"""What Anki's Fields dialog sets for one field."""

from typing import TypedDict

from ...host import Session
from ...registry import method
from ...v6.actions.note_types import editing, field_named


class FieldSettings(TypedDict):
    font: str
    size: int
    description: str
    sticky: bool
    rtl: bool
    plainText: bool
    collapsed: bool
    excludeFromSearch: bool
    isSortField: bool


@method("engine.setFieldSettings", "write")
def set_field_settings(session: Session, modelName: str, fieldName: str, settings: FieldSettings) -> None:
    with editing(session, modelName) as note_type:
        field = field_named(note_type, fieldName)
        field.update({key: value for key, value in settings.items() if key in field})
        if settings["isSortField"]:
            note_type["sortf"] = field["ord"]
