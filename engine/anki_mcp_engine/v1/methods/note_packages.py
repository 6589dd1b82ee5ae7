"""A package of any notes. AnkiConnect packs only a deck."""

from anki.collection import ExportAnkiPackageOptions, NoteIdsLimit
from anki.notes import NoteId

from ...host import Session
from ...paths import safe_path
from ...registry import method


@method("engine.exportPackage", "read")
def export_package(session: Session, noteIds: list[NoteId], path: str, withScheduling: bool) -> None:
    session.col.export_anki_package(
        out_path=str(safe_path(session.col, path)),
        options=ExportAnkiPackageOptions(
            with_scheduling=withScheduling, with_deck_configs=withScheduling, with_media=True, legacy=True
        ),
        limit=NoteIdsLimit(noteIds),
    )
