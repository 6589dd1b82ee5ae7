"""What Anki's Cards dialog sets for one template, beside its two sides."""

from typing import Any, TypedDict

from ...host import Session
from ...registry import method
from ...v6.actions.note_types import editing, template_named


class TemplateSettings(TypedDict):
    did: int | None
    bqfmt: str
    bafmt: str
    bfont: str
    bsize: int


@method("engine.restoreTemplateSettings", "write")
def restore_template_settings(
    session: Session, modelName: str, templateName: str, settings: TemplateSettings
) -> None:
    """The template loses its new id, so that a shared deck's update matches it by name."""
    changed: dict[str, Any] = {**settings, "id": None}
    with editing(session, modelName) as note_type:
        template_named(note_type, templateName).update(changed)
