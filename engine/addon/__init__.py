"""What Anki loads. The engine's package is put beside this file when the add-on is built or installed."""

import importlib
import logging

from aqt import gui_hooks
from aqt.utils import show_warning

try:
    importlib.import_module(".anki_mcp_engine.desktop.start", __name__).start(__name__)
except Exception as error:  # Anki would show a traceback.
    logging.getLogger(__name__).exception("the add-on did not start")
    _notice = f"The anki-mcp add-on is off: {error}. Its settings are under Tools > Add-ons."
    gui_hooks.main_window_did_init.append(lambda: show_warning(_notice))
