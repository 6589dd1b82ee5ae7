"""The guard for every path that comes from a request."""

from pathlib import Path

from anki.collection import Collection
from anki.media import media_paths_from_col_path

from .errors import InvalidParamsError


def safe_path(col: Collection, path: str | Path) -> Path:
    """Refuses the collection's own files, and anything but a plain file. The file need not exist.

    Even a read would do harm: on POSIX, closing any handle to a database drops this process's lock on it.
    """
    target = Path(path).resolve()
    _, media_database = media_paths_from_col_path(col.path)
    if any(_belongs_to(Path(own).resolve(), target) for own in (col.path, media_database)):
        raise InvalidParamsError(f"path is one of the collection's own files: {path}")
    if target.exists() and not target.is_file():
        raise InvalidParamsError(f"path is not a regular file: {path}")
    return Path(path)


def _belongs_to(database: Path, target: Path) -> bool:
    # Journals and lock files are named by adding to the database's name.
    if str(target).casefold().startswith(str(database).casefold()):
        return True
    return target.exists() and database.exists() and target.samefile(database)
