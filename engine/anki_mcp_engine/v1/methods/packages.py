from pathlib import Path

from anki.collection import DeckIdLimit, NoteIdsLimit
from anki.notes import NoteId

from ...host import Session
from ...registry import method
from ...v6.actions.packages import export_package, importPackage
from ..failures import ApiError, Failure
from ..references import Name, Reference, resolve_deck


@method("packages.import", "write", listed={"completion": "operation"})
def import_package(session: Session, path: Name) -> dict[str, bool]:
    """Import an .apkg file with its scheduling and presets. Newer notes in it replace older ones."""
    if not Path(path).exists():
        raise ApiError(Failure.NOT_FOUND, f"file was not found: {path}")
    return {"completed": importPackage(session, path)}


@method("packages.export", "read", listed={"effect": "filesystem", "completion": "operation"})
def export_deck(
    session: Session, deck: Reference, path: Name, includeScheduling: bool = False
) -> dict[str, str]:
    """Write a deck, with its subdecks and media, to an .apkg file."""
    limit = DeckIdLimit(resolve_deck(session.col, deck))
    export_package(session.col, limit, path, with_scheduling=includeScheduling)
    return {"path": path}


@method("engine.exportPackage", "read")
def export_notes(session: Session, noteIds: list[NoteId], path: str, withScheduling: bool) -> None:
    export_package(session.col, NoteIdsLimit(noteIds), path, with_scheduling=withScheduling)
