import base64
import fnmatch
import hashlib
import unicodedata
from pathlib import Path
from typing import Literal

from anki.collection import Collection

from ...errors import InvalidParamsError
from ...host import Session
from ...limits import MAX_MEDIA_BYTES
from ...paths import safe_path
from ...registry import action


@action("read")
def getMediaDirPath(session: Session) -> str:
    return session.col.media.dir()


@action("read")
def getMediaFilesNames(session: Session, pattern: str = "*") -> list[str]:
    return fnmatch.filter((file.name for file in Path(session.col.media.dir()).iterdir()), pattern)


@action("read")
def retrieveMediaFile(session: Session, filename: str) -> str | Literal[False]:
    file = _media_file(session.col, filename)
    return base64.b64encode(_read(file)).decode() if file.exists() else False


@action("write")
def storeMediaFile(
    session: Session,
    filename: str,
    data: str | None = None,
    path: str | None = None,
    url: str | None = None,
    skipHash: str | None = None,
    deleteExisting: bool = True,
) -> str | None:
    if data:
        content = base64.b64decode(data)
    elif path:
        content = _read(safe_path(session.col, path))
    elif url:
        raise InvalidParamsError('the engine does not fetch URLs: send "data" or "path"')
    else:
        raise InvalidParamsError('You must provide a "data", "path", or "url" field.')
    if skipHash and skipHash == hashlib.md5(content, usedforsecurity=False).hexdigest():
        return None
    name = _media_file(session.col, filename).name
    if deleteExisting:
        deleteMediaFile(session, filename)
    return session.col.media.write_data(name, content)


@action("write")
def deleteMediaFile(session: Session, filename: str) -> None:
    # The library would follow `..` out of the media folder, and no media file has a folder in its name.
    if Path(filename).name == filename:
        session.col.media.trash_files([_media_file(session.col, filename).name])


def _media_file(col: Collection, filename: str) -> Path:
    return safe_path(col, Path(col.media.dir(), unicodedata.normalize("NFC", Path(filename).name)))


def _read(file: Path) -> bytes:
    if file.stat().st_size > MAX_MEDIA_BYTES:
        raise InvalidParamsError(f"file is larger than {MAX_MEDIA_BYTES} bytes: {file}")
    return file.read_bytes()
