"""Packages, with the choices that AnkiConnect's actions lack."""

from anki.collection import (
    ExportAnkiPackageOptions,
    ImportAnkiPackageOptions,
    ImportAnkiPackageRequest,
    NoteIdsLimit,
)
from anki.import_export_pb2 import IMPORT_ANKI_PACKAGE_UPDATE_CONDITION_NEVER as NEVER
from anki.notes import NoteId

from ...host import Session
from ...paths import safe_path
from ...registry import method


@method("engine.importPackage", "write")
def import_package(session: Session, path: str) -> None:
    """Adds what is new, and changes no note or note type that is there."""
    options = ImportAnkiPackageOptions(
        update_notes=NEVER, update_notetypes=NEVER, with_scheduling=True, with_deck_configs=True
    )
    session.col.import_anki_package(
        ImportAnkiPackageRequest(package_path=str(safe_path(session.col, path)), options=options)
    )


@method("engine.exportPackage", "read")
def export_package(session: Session, noteIds: list[NoteId], path: str, withScheduling: bool) -> None:
    session.col.export_anki_package(
        out_path=str(safe_path(session.col, path)),
        options=ExportAnkiPackageOptions(
            with_scheduling=withScheduling, with_deck_configs=withScheduling, with_media=True, legacy=True
        ),
        limit=NoteIdsLimit(noteIds),
    )
