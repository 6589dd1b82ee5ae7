from pathlib import Path

from ...host import Session
from ...registry import method
from ...v6.actions.packages import exportPackage, importPackage
from ..failures import ApiError, Failure
from ..references import Name, Reference, resolve_deck


@method("packages.import", "write", listed={"completion": "operation"})
def import_package(session: Session, path: Name) -> dict[str, bool]:
    """Import an .apkg file with its scheduling and presets. Newer notes in it replace older ones."""
    if not Path(path).exists():
        raise ApiError(Failure.NOT_FOUND, f"file was not found: {path}")
    return {"completed": importPackage(session, path)}


@method("packages.export", "read", listed={"effect": "filesystem", "completion": "operation"})
def export_package(
    session: Session, deck: Reference, path: Name, includeScheduling: bool = False
) -> dict[str, str]:
    """Write a deck, with its subdecks and media, to an .apkg file."""
    name = session.col.decks.name(resolve_deck(session.col, deck))
    exportPackage(session, name, path, includeScheduling)
    return {"path": path}
