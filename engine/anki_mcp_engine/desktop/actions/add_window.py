from typing import Any
from weakref import WeakKeyDictionary

import aqt
from anki.collection import Collection

from ...errors import EngineError
from ...registry import action
from ...v6.actions.adding import NewNote, draft_note
from ..editors import save_editors
from ..threads import in_window

# What we put in each Add window. As long as it holds just that, the user has typed nothing there.
_our_drafts: WeakKeyDictionary[Any, object] = WeakKeyDictionary()


@action("read")
def guiAddCards(note: NewNote | None = None) -> int:
    """Saves nothing, so the note's id is always 0."""

    def show(col: Collection) -> int:
        draft = note and draft_note(col, note)
        window = aqt.dialogs._dialogs["AddCards"][1]
        if draft and window and _holds_users_text(window):
            raise EngineError("the Add window holds a draft")
        window = aqt.dialogs.open("AddCards", aqt.mw)
        if draft:
            window.set_note(*draft)
            _our_drafts[window] = _content_of(window)
        return 0

    save_editors()
    return in_window(show)


def _holds_users_text(window: Any) -> bool:
    is_blank = window.editor.fieldsAreBlank(window._last_added_note)
    return not is_blank and _content_of(window) != _our_drafts.get(window)


def _content_of(window: Any) -> object:
    return list(window.editor.note.fields), list(window.editor.note.tags)
