"""Lets the main window change screens faster than a user would, which Anki's pages do not expect."""

import time
from collections.abc import Callable

from anki.collection import Collection
from aqt import mw
from aqt.qt import QWebEngineScript

from .threads import PATIENCE_SECONDS, BusyError, in_window

_POLL_SECONDS = 0.02

_NO_ALERT_ON_LEAVING = """
if (location.pathname.includes("congrats")) {
    addEventListener("beforeunload", () => (window.alert = () => {}));
}"""


def once_page_loaded(move: Callable[[Collection], bool]) -> bool:
    """A page that is still to load would be handed the reviewer's card, or be drawn over it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (moved := in_window(lambda col: move(col) if _is_loaded() else None)) is None:
        if time.monotonic() > deadline:
            raise BusyError
        time.sleep(_POLL_SECONDS)
    return moved


def _is_loaded() -> bool:
    return getattr(mw.web, "_domDone", True) and not getattr(mw, "_background_op_count", 0)


def silence_leaving_page() -> None:
    """Left or redrawn while it loads, a finished deck's page would block Anki with "Failed to fetch"."""
    script = QWebEngineScript()
    script.setSourceCode(_NO_ALERT_ON_LEAVING)
    script.setWorldId(QWebEngineScript.ScriptWorldId.MainWorld)
    script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
    mw.web.page().scripts().insert(script)
