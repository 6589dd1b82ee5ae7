"""Finds a program that has the collection open although it holds no lock on it.

Desktop Anki's own backup reads the file, and closing any handle drops a process's POSIX locks. Opening the
collection then would succeed, and destroy the changes that Anki still has in its write-ahead log.
"""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path


def is_open_elsewhere(collection: Path) -> bool:
    """Only ask while this process has it closed. Windows keeps its locks, and has neither source."""
    log = Path(f"{collection.resolve()}-wal")
    if not log.exists():  # Closing removes it, so only a holder or a crash leaves one.
        return False
    if Path("/proc/self/fd").is_dir():
        return any(_holds(handles, log) for handles in Path("/proc").glob("[0-9]*/fd"))
    lsof = shutil.which("lsof") or shutil.which("/usr/sbin/lsof")
    return bool(lsof and subprocess.run([lsof, "-t", str(log)], capture_output=True, check=False).stdout)


def _holds(handles: Path, file: Path) -> bool:
    with suppress(OSError):
        for handle in handles.iterdir():
            with suppress(OSError):
                if handle.readlink().name == file.name and handle.samefile(file):
                    return True
    return False
