"""What Anki loads. The engine's package is put beside this file when the add-on is built or installed."""

import importlib
import logging
import sys

from aqt import gui_hooks
from aqt.utils import show_warning

try:
    if sys.version_info < (3, 10):  # noqa: UP036 (Anki's own builds before 25.07 bring Python 3.9.)
        raise RuntimeError("this Anki's Python is older than 3.10, so update Anki or use AnkiConnect")
    importlib.import_module(".anki_mcp_engine.desktop.start", __name__).start(__name__)
except Exception as error:  # Anki would show a traceback.
    logging.getLogger(__name__).exception("the add-on did not start")
    _notice = f"The anki-mcp add-on is off: {error}. Its settings are under Tools > Add-ons."
    gui_hooks.main_window_did_init.append(lambda: show_warning(_notice))
