"""Reads the add-on's settings, and serves until Anki ends."""

from threading import Thread
from typing import Any

from aqt import mw

from ..api_key import ApiKey
from ..errors import EngineError
from ..registry import register_modules
from ..server import Server
from . import actions
from .editors import watch_editors
from .host import Desktop
from .main_page import silence_leaving_page

_ANKI_CONNECT = "2055492159"


def start(addon: str) -> None:
    config = mw.addonManager.getConfig(addon)
    port = config["port"]
    try:
        # No page is let in: Anki serves cards from this computer, and their scripts may be a stranger's.
        server = Server(port, Desktop(), _key(config), classic=False, local_pages=False)
    except (OSError, OverflowError, TypeError) as error:
        raise EngineError(f"it cannot listen on port {port} ({error})") from error
    register_modules(actions.__name__)
    watch_editors()
    Thread(target=server.serve_forever, daemon=True).start()
    silence_leaving_page()


def _key(config: dict[str, Any]) -> ApiKey:
    """With none of its own it wants AnkiConnect's, so that installing it opens nothing that was locked."""
    secret = config["apiKey"]
    if secret is None:
        secret = (mw.addonManager.getConfig(_ANKI_CONNECT) or {}).get("apiKey")
    return ApiKey("" if secret is None else str(secret))
