"""Lets the main window change screens faster than a user would, which Anki's pages do not expect."""

import time

from aqt import mw
from aqt.qt import QWebEngineScript

from .threads import in_window

_PAGE_LOAD_SECONDS = 3

_NO_ALERT_ON_LEAVING = """
if (location.pathname.includes("congrats")) {
    addEventListener("beforeunload", () => (window.alert = () => {}));
}"""


def let_page_load() -> None:
    """A page that is still loading would be handed the reviewer's card, and the reviewer would stay blank."""
    deadline = time.monotonic() + _PAGE_LOAD_SECONDS
    while not in_window(lambda _: getattr(mw.web, "_domDone", True)) and time.monotonic() < deadline:
        time.sleep(0.02)


def silence_leaving_page() -> None:
    """Left or redrawn while it loads, a finished deck's page would block Anki with "Failed to fetch"."""
    script = QWebEngineScript()
    script.setSourceCode(_NO_ALERT_ON_LEAVING)
    script.setWorldId(QWebEngineScript.ScriptWorldId.MainWorld)
    script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
    mw.web.page().scripts().insert(script)
