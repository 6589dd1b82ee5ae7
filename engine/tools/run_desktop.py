"""Runs desktop Anki in a throwaway data folder, and lets its parent look inside.

Each line of input is Python, as a JSON string, for Anki's main thread. What it leaves in `result` comes
back on a marked line of output. Anki ends when the input does.
"""

import json
import os
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import anki.lang
import aqt
from aqt.profiles import ProfileManager

MARK = "\x1eprobe "
PROFILE = "Test"


def make_profile(base: Path) -> None:
    """With nothing that would reach the internet."""
    profiles = ProfileManager(base)
    profiles.setupMeta()
    profiles.meta.update(
        firstRun=False, check_for_updates=False, check_for_addon_updates=False, defaultLang="en_US"
    )
    anki.lang.set_lang("en_US")
    profiles.create(PROFILE)
    profiles.load(PROFILE)
    profiles.profile["autoSync"] = False
    profiles.save()


def in_page(web: Any, script: str) -> Future[Any]:
    value: Future[Any] = Future()
    web.page().runJavaScript(script, value.set_result)
    return value


def evaluate(code: str) -> Any:
    outcome: Future[Any] = Future()

    def run() -> None:
        windows = {name: window for name, (_, window) in aqt.dialogs._dialogs.items()}
        scope = {"aqt": aqt, "mw": aqt.mw, "col": aqt.mw.col, "in_page": in_page, "result": None, **windows}
        try:
            exec(code, scope)
            outcome.set_result(scope["result"])
        except Exception as error:
            outcome.set_exception(error)

    aqt.mw.taskman.run_on_main(run)
    result = outcome.result()
    return result.result() if isinstance(result, Future) else result


def answer_parent(started: threading.Event) -> None:
    for line in sys.stdin:
        started.wait()
        try:
            reply = json.dumps({"result": evaluate(json.loads(line))})
        except Exception as error:
            reply = json.dumps({"error": repr(error)})
        sys.stdout.write(f"{MARK}{reply}\n")
    os._exit(0)  # Closing properly would wait for any open dialog.


def main() -> None:
    base = sys.argv[1]
    make_profile(Path(base))
    started = threading.Event()
    aqt.gui_hooks.main_window_did_init.append(started.set)
    threading.Thread(target=answer_parent, args=(started,), daemon=True).start()
    sys.argv = ["anki", "--base", base, "--profile", PROFILE]
    # Anki hands over to any running instance that has the same key.
    aqt.AnkiApp.KEY = f"anki-test-{os.getpid()}"
    aqt.run()


if __name__ == "__main__":
    main()
