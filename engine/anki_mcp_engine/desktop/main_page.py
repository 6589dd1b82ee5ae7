"""Lets the main window change screens faster than a user would, which Anki's pages do not expect."""

import time
from collections.abc import Callable

from anki.collection import Collection
from aqt import mw
from aqt.qt import QWebEngineScript

from .threads import PATIENCE_SECONDS, BusyError, in_window

_POLL_SECONDS = 0.02
_LOST_LOAD_SECONDS = 4  # A load that another one has interrupted may never report its end.

_NO_ALERT_ON_LEAVING = """
if (location.pathname.includes("congrats")) {
    addEventListener("beforeunload", () => (window.alert = () => {}));
}"""


def once_page_loaded(move: Callable[[Collection], bool]) -> bool:
    """A page that is still to load would be handed the next screen's content, or be drawn over it."""
    start = time.monotonic()

    def move_if_loaded(col: Collection) -> bool | None:
        is_loaded = getattr(mw.web, "_domDone", True) or time.monotonic() - start > _LOST_LOAD_SECONDS
        return move(col) if is_loaded and not getattr(mw, "_background_op_count", 0) else None

    while (moved := in_window(move_if_loaded)) is None:
        if time.monotonic() - start > PATIENCE_SECONDS:
            raise BusyError
        time.sleep(_POLL_SECONDS)
    return moved


def silence_leaving_page() -> None:
    """Left or redrawn while it loads, a finished deck's page would block Anki with "Failed to fetch"."""
    script = QWebEngineScript()
    script.setSourceCode(_NO_ALERT_ON_LEAVING)
    script.setWorldId(QWebEngineScript.ScriptWorldId.MainWorld)
    script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
    mw.web.page().scripts().insert(script)
