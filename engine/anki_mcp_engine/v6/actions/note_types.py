"""Note types, which this API calls models."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from anki.consts import MODEL_CLOZE
from anki.models import FieldDict, NotetypeDict, NotetypeId, TemplateDict

from ...errors import InvalidParamsError, MissingError
from ...host import Session
from ...library import require_note_type
from ...registry import action


class _Sides(TypedDict):
    Front: str
    Back: str


class NewTemplate(_Sides, total=False):
    Name: str


class NamedTemplate(_Sides):
    Name: str


class TemplatesEdit(TypedDict):
    name: str
    templates: dict[str, dict[str, str | None]]


class StylingEdit(TypedDict):
    name: str
    css: str


@action("read")
def modelNames(session: Session) -> list[str]:
    return list(modelNamesAndIds(session))


@action("read")
def modelNamesAndIds(session: Session) -> dict[str, int]:
    return {note_type.name: note_type.id for note_type in session.col.models.all_names_and_ids()}


@action("read")
def findModelsByName(session: Session, modelNames: list[str]) -> list[NotetypeDict]:
    return [require_note_type(session.col, name) for name in modelNames]


@action("read")
def findModelsById(session: Session, modelIds: list[NotetypeId]) -> list[NotetypeDict]:
    return [_by_id(session, type_id) for type_id in modelIds]


@action("read")
def modelFieldNames(session: Session, modelName: str) -> list[str]:
    return session.col.models.field_names(require_note_type(session.col, modelName))


@action("read")
def modelTemplates(session: Session, modelName: str) -> dict[str, _Sides]:
    templates = require_note_type(session.col, modelName)["tmpls"]
    return {template["name"]: {"Front": template["qfmt"], "Back": template["afmt"]} for template in templates}


@action("read")
def modelStyling(session: Session, modelName: str) -> dict[str, str]:
    return {"css": require_note_type(session.col, modelName)["css"]}


@action("write")
def createModel(
    session: Session,
    modelName: str,
    inOrderFields: list[str],
    cardTemplates: list[NewTemplate],
    css: str | None = None,
    isCloze: bool = False,
) -> NotetypeDict:
    if not inOrderFields:
        raise InvalidParamsError("Must provide at least one field for inOrderFields")
    if not cardTemplates:
        raise InvalidParamsError("Must provide at least one card for cardTemplates")
    if modelName in modelNames(session):
        raise InvalidParamsError("Model name already exists")
    models = session.col.models
    note_type = models.new(modelName)
    note_type["flds"] = [models.new_field(name) for name in inOrderFields]
    note_type["tmpls"] = [
        models.new_template(wanted.get("Name", f"Card {number}"))
        | {"qfmt": wanted["Front"], "afmt": wanted["Back"]}
        for number, wanted in enumerate(cardTemplates, start=1)
    ]
    if css is not None:
        note_type["css"] = css
    if isCloze:
        note_type["type"] = MODEL_CLOZE
    return _by_id(session, NotetypeId(models.add_dict(note_type).id))


@action("write")
def updateModelTemplates(session: Session, model: TemplatesEdit) -> None:
    with editing(session, model["name"]) as note_type:
        for template in note_type["tmpls"]:
            sides = model["templates"].get(template["name"], {})
            template["qfmt"] = sides.get("Front") or template["qfmt"]
            template["afmt"] = sides.get("Back") or template["afmt"]


@action("write")
def updateModelStyling(session: Session, model: StylingEdit) -> None:
    with editing(session, model["name"]) as note_type:
        note_type["css"] = model["css"]


@action("write")
def modelTemplateAdd(session: Session, modelName: str, template: NamedTemplate) -> None:
    models = session.col.models
    if template["Name"] in modelTemplates(session, modelName):
        raise InvalidParamsError(f"{modelName} has a template {template['Name']} already")
    with editing(session, modelName) as note_type:
        sides = {"qfmt": template["Front"], "afmt": template["Back"]}
        models.add_template(note_type, models.new_template(template["Name"]) | sides)


@action("write")
def modelTemplateRemove(session: Session, modelName: str, templateName: str) -> None:
    with editing(session, modelName) as note_type:
        template = template_named(note_type, templateName)
        if len(note_type["tmpls"]) == 1:
            raise InvalidParamsError("must have 1 template")
        session.col.models.remove_template(note_type, template)


@action("write")
def modelTemplateReposition(session: Session, modelName: str, templateName: str, index: int) -> None:
    with editing(session, modelName) as note_type:
        session.col.models.reposition_template(note_type, template_named(note_type, templateName), index)


@action("write")
def modelFieldAdd(session: Session, modelName: str, fieldName: str, index: int | None = None) -> None:
    """A field that exists already is only moved."""
    models = session.col.models
    with editing(session, modelName) as note_type:
        if fieldName not in models.field_names(note_type):
            models.add_field(note_type, models.new_field(fieldName))
        if index is not None:
            models.reposition_field(note_type, field_named(note_type, fieldName), index)


@action("write")
def modelFieldRemove(session: Session, modelName: str, fieldName: str) -> None:
    with editing(session, modelName) as note_type:
        session.col.models.remove_field(note_type, field_named(note_type, fieldName))


@action("write")
def modelFieldRename(session: Session, modelName: str, oldFieldName: str, newFieldName: str) -> None:
    with editing(session, modelName) as note_type:
        session.col.models.rename_field(note_type, field_named(note_type, oldFieldName), newFieldName)


@action("write")
def modelFieldReposition(session: Session, modelName: str, fieldName: str, index: int) -> None:
    with editing(session, modelName) as note_type:
        session.col.models.reposition_field(note_type, field_named(note_type, fieldName), index)


@action("write")
def modelFieldSetFont(session: Session, modelName: str, fieldName: str, font: str) -> None:
    with editing(session, modelName) as note_type:
        field_named(note_type, fieldName)["font"] = font


@action("write")
def modelFieldSetFontSize(session: Session, modelName: str, fieldName: str, fontSize: int) -> None:
    with editing(session, modelName) as note_type:
        field_named(note_type, fieldName)["size"] = fontSize


@action("write")
def modelFieldSetDescription(session: Session, modelName: str, fieldName: str, description: str) -> bool:
    with editing(session, modelName) as note_type:
        field_named(note_type, fieldName)["description"] = description
    return True


@contextmanager
def editing(session: Session, name: str) -> Iterator[NotetypeDict]:
    """Saves a copy, so that an edit that fails halfway does not show in later reads."""
    note_type = copy.deepcopy(require_note_type(session.col, name))
    yield note_type
    session.col.models.update_dict(note_type)


def _by_id(session: Session, type_id: NotetypeId) -> NotetypeDict:
    note_type = session.col.models.get(type_id)
    if note_type is None:
        raise MissingError(f"model was not found: {type_id}")
    return note_type


def field_named(note_type: NotetypeDict, name: str) -> FieldDict:
    fields: dict[str, FieldDict] = {field["name"]: field for field in note_type["flds"]}
    if name not in fields:
        raise MissingError(f"field was not found in {note_type['name']}: {name}")
    return fields[name]


def template_named(note_type: NotetypeDict, name: str) -> TemplateDict:
    templates: dict[str, TemplateDict] = {template["name"]: template for template in note_type["tmpls"]}
    if name not in templates:
        raise MissingError(f"template was not found in {note_type['name']}: {name}")
    return templates[name]
