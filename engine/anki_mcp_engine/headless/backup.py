"""One backup a day, in the format that Anki restores from. Anki thins out the older ones."""

import zipfile
from datetime import date
from pathlib import Path

from anki.collection import Collection


def ensure_backup_today(col: Collection, folder: Path) -> None:
    if _has_backup_today(folder):
        return
    folder.mkdir(parents=True, exist_ok=True)
    try:
        col.create_backup(backup_folder=str(folder), force=True, wait_for_completion=True)
    finally:
        # Anki reads the file to copy it, which drops this process's lock on it. It also declines to back
        # up again until something changes, even after a failure. Reopening mends both.
        col.close()
        col.reopen()
    if not _has_backup_today(folder):
        raise FileNotFoundError(f"no backup appeared in {folder}")


def _has_backup_today(folder: Path) -> bool:
    # An archive's index is written last, so one that was cut short does not count.
    return any(map(zipfile.is_zipfile, folder.glob(f"backup-{date.today().isoformat()}-*.colpkg")))
