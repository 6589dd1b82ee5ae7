from anki.collection import (
    DeckIdLimit,
    ExportAnkiPackageOptions,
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
    session.col.export_anki_package(
        out_path=str(safe_path(session.col, path)),
        options=ExportAnkiPackageOptions(
            with_scheduling=includeSched, with_deck_configs=includeSched, with_media=True, legacy=True
        ),
        limit=DeckIdLimit(deck_id),
    )
    return True


@action("write")
def importPackage(session: Session, path: str) -> bool:
    options = ImportAnkiPackageOptions(merge_notetypes=True, with_scheduling=True, with_deck_configs=True)
    session.col.import_anki_package(
        ImportAnkiPackageRequest(package_path=str(safe_path(session.col, path)), options=options)
    )
    session.col.models._clear_cache()  # The import may have merged new fields into a note type.
    return True
