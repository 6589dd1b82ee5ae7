from typing import Any

import aqt
from anki.cards import CardId
from anki.collection import BrowserColumns, Collection
from anki.config import Config
from anki.notes import NoteId

from ...errors import InvalidParamsError
from ...registry import action
from ..editors import save_editors
from ..threads import in_window


@action("read")
def guiBrowse(query: str | None = None, reorderCards: dict[str, str] | None = None) -> list[CardId]:
    def browse(col: Collection) -> list[CardId]:
        # Bad input is refused first: the browser would answer it with a dialog.
        cards = [] if query is None else list(col.find_cards(query))
        if reorderCards is not None:
            _check_order(col, reorderCards)
        browser = _show_browser()
        if reorderCards is not None:
            browser.table._state.sort_column = reorderCards["columnId"]
            browser.table._state.sort_backwards = reorderCards["order"] == "descending"
            browser.table._set_sort_indicator()
        if query is not None:
            browser.search_for(col.build_search_string(query))
        elif reorderCards is not None:
            browser.search()
        return cards

    save_editors()
    return in_window(browse)


@action("read")
def guiSelectCard(card: CardId) -> bool:
    """Says whether the browser is open. A card that it does not list leaves nothing selected."""

    def select(col: Collection) -> bool:
        if browser := _open_browser():
            browser.table.clear_selection()
            if col.find_cards(f"cid:{max(card, 0)}"):
                browser.table.select_single_card(card)
        return browser is not None

    return in_window(select)


@action("read")
def guiSelectNote(note: CardId) -> bool:
    """The older name of `guiSelectCard`."""
    return guiSelectCard(note)


@action("read")
def guiSelectedNotes() -> list[NoteId]:
    return in_window(lambda _: list(browser.selected_notes()) if (browser := _open_browser()) else [])


def _open_browser() -> Any:
    return aqt.dialogs._dialogs["Browser"][1]


def _show_browser() -> Any:
    return aqt.dialogs.open("Browser", aqt.mw)


def _check_order(col: Collection, wanted: dict[str, str]) -> None:
    if not {"columnId", "order"} <= wanted.keys():
        raise InvalidParamsError('Must provide a "columnId" and a "order" property"')
    if wanted["order"] not in ("ascending", "descending"):
        raise InvalidParamsError(f"invalid card order: {wanted['order']}")
    column = col.get_browser_column(wanted["columnId"])
    if column is None or column.sorting_cards == BrowserColumns.SORTING_NONE:
        raise InvalidParamsError(f"invalid columnId: {wanted['columnId']}")
    lists_notes = col.get_config_bool(Config.Bool.BROWSER_TABLE_SHOW_NOTES_MODE)
    if lists_notes and column.sorting_notes == BrowserColumns.SORTING_NONE:
        raise InvalidParamsError(f"the browser is set to Notes, and only Cards sort by {column.key}")
