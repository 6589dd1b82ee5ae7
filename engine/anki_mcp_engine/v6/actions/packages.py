from anki.collection import (
    Collection,
    DeckIdLimit,
    ExportAnkiPackageOptions,
    ExportLimit,
    ImportAnkiPackageOptions,
    ImportAnkiPackageRequest,
)

from ...host import Session
from ...paths import safe_path
from ...registry import action


@action("read")
def exportPackage(session: Session, deck: str, path: str, includeSched: bool = False) -> bool:
    deck_id = session.col.decks.id_for_name(deck)
    if deck_id is None:
        return False
    export_package(session.col, DeckIdLimit(deck_id), path, with_scheduling=includeSched)
    return True


@action("write")
def importPackage(session: Session, path: str) -> bool:
    options = ImportAnkiPackageOptions(merge_notetypes=True, with_scheduling=True, with_deck_configs=True)
    session.col.import_anki_package(
        ImportAnkiPackageRequest(package_path=str(safe_path(session.col, path)), options=options)
    )
    session.col.models._clear_cache()  # The import may have merged new fields into a note type.
    return True


def export_package(col: Collection, limit: ExportLimit, path: str, *, with_scheduling: bool) -> None:
    options = ExportAnkiPackageOptions(
        with_scheduling=with_scheduling, with_deck_configs=with_scheduling, with_media=True, legacy=True
    )
    col.export_anki_package(out_path=str(safe_path(col, path)), options=options, limit=limit)
