"""The command line, and the life of the process."""

import argparse
import json
import os
import signal
import sys
import threading
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import NoReturn

from anki.errors import BackendError
from anki.lang import lang_to_disk_lang, set_lang

from ..api_key import ApiKey
from ..sample.build import fill_sample
from ..server import Server
from . import syncing  # noqa: F401 (importing it registers its methods)
from .classic import imitate_ankiconnect
from .collection_file import CollectionFile
from .worker import Worker


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        sys.exit(message)


def main() -> None:
    options = _parse_options()
    if options.classic:
        imitate_ankiconnect()
    announcements = sys.stdout
    with redirect_stdout(sys.stderr):  # Anki's library prints its warnings.
        set_lang(lang_to_disk_lang(options.lang))
        file = CollectionFile(options.collection.absolute())
        worker = Worker(file, options.backups.absolute(), options.idle_seconds)
        with _listen(options, worker) as server:
            _create_collection(file, with_sample=options.sample)
            _stop_when_told(worker)
            with server.running():
                print(json.dumps({"port": server.port}), file=announcements, flush=True)
                worker.serve()


def _parse_options() -> argparse.Namespace:
    parser = _Parser(
        prog="anki_mcp_engine",
        description="Serves AnkiConnect's APIs for one collection until its standard input closes.",
        epilog="Requests must carry the key in ANKI_CONNECT_API_KEY, if that is set.",
    )
    parser.add_argument("--collection", type=Path, required=True, help="an .anki2 file, made if missing")
    parser.add_argument("--port", type=int, required=True, help="on 127.0.0.1; 0 takes any free port")
    parser.add_argument("--backups", type=Path, required=True, help="a folder for this collection alone")
    parser.add_argument("--classic", action="store_true", help="behave as AnkiConnect does, faults included")
    parser.add_argument("--sample", action="store_true", help="fill a missing collection with the sample")
    parser.add_argument("--idle-seconds", type=float, default=10, help="close the file after this long")
    parser.add_argument("--lang", default="en", help="for Anki's messages and a new collection's names")
    options = parser.parse_args()
    # Anki finds the media folder by replacing this ending.
    if options.collection.suffix.lower() != ".anki2":
        sys.exit(f"the collection's name must end in .anki2: {options.collection}")
    return options


def _listen(options: argparse.Namespace, worker: Worker) -> Server:
    key = ApiKey(os.environ.get("ANKI_CONNECT_API_KEY", ""))
    try:
        return Server(options.port, worker, key, classic=options.classic, local_pages=True)
    except (OSError, OverflowError) as error:
        sys.exit(f"cannot listen on port {options.port}: {error}")


def _create_collection(file: CollectionFile, *, with_sample: bool) -> None:
    try:
        file.create_if_missing(fill_sample if with_sample else None)
    except (OSError, BackendError) as error:
        sys.exit(f"cannot create {file.path}: {error}")


def _stop_when_told(worker: Worker) -> None:
    """A parent that is killed sends no signal, but its end of our standard input closes."""

    def await_end_of_input() -> None:
        # Not `sys.stdin`: Python aborts at exit if a thread still holds that buffer's lock.
        with suppress(OSError):
            while os.read(0, 4096):
                pass
        worker.stop()

    threading.Thread(target=await_end_of_input, daemon=True).start()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: worker.stop())
