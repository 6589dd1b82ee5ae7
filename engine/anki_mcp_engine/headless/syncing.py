"""Sync with no desktop. The caller keeps the key, and a full sync's direction is always the caller's."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict

from anki.collection import Collection
from anki.errors import NetworkError, SyncError, SyncErrorKind
from anki.lang import without_unicode_isolation
from anki.sync import SyncAuth, SyncOutput

from ..errors import EngineError
from ..host import Session
from ..library import database
from ..registry import method

_TABLES = {"notes": "notes", "cards": "cards", "reviews": "revlog", "deletions": "graves"}
_FULL_SYNCS = {
    SyncOutput.FULL_UPLOAD: "upload",
    SyncOutput.FULL_DOWNLOAD: "download",
    SyncOutput.FULL_SYNC: "either",
}
# Closing a collection ends its media sync, and the next one that is opened knows nothing of it.
_syncing_media: weakref.WeakSet[Collection] = weakref.WeakSet()


class Account(TypedDict):
    key: str
    endpoint: str | None


@method("engine.signIn", "read")
def sign_in(session: Session, username: str, password: str, endpoint: str | None) -> dict[str, str]:
    with _plain_errors():
        return {"key": session.col.sync_login(username, password, endpoint).hkey}


@method("engine.sync", "history")
def sync(session: Session, account: Account) -> dict[str, Any]:
    col, db = session.col, database(session.col)
    sent = _count(col, "usn = -1")
    serial, notes = db.scalar("select usn from col"), set(db.list("select id from notes"))
    with _plain_errors():
        outcome = col.sync_collection(_auth(account), sync_media=True)
    col.models._clear_cache()
    _syncing_media.add(col)
    # A sync stamps what it sends and what it receives with a serial number from the last one on.
    moved = _count(col, f"usn >= {serial}")
    received = {kind: max(moved[kind] - sent[kind], 0) for kind in moved}
    received["deletions"] = len(notes.difference(db.list("select id from notes")))
    return {
        "fullSync": _FULL_SYNCS.get(outcome.required, "none"),
        "sent": sent,
        "received": received,
        "notes": col.note_count(),
        "newEndpoint": outcome.new_endpoint or None,
        "serverMessage": outcome.server_message,
    }


@method("engine.getMediaSync", "read")
def get_media_sync(session: Session) -> dict[str, str]:
    if session.col not in _syncing_media:
        return {"state": "interrupted", "progress": ""}
    with _plain_errors():
        status = session.col.media_sync_status()
    progress = without_unicode_isolation(f"{status.progress.checked} {status.progress.added}").strip()
    return {"state": "active" if status.active else "done", "progress": progress}


@method("engine.fullSync", "history")
def full_sync(session: Session, account: Account, upload: bool, backup: str) -> dict[str, int]:
    """Replaces one side with the other, once the side that goes is in the file `backup`."""
    col, auth = session.col, _auth(account)
    Path(backup).parent.mkdir(parents=True, exist_ok=True)
    with _plain_errors(), _server_copy(auth) as server:
        kept, replaced = (col, server) if upload else (server, col)
        if kept.is_empty() and not replaced.is_empty():
            raise EngineError(
                f"sync: a collection of {replaced.note_count()} notes would be replaced by an empty one"
            )
        try:
            replaced.export_collection_package(backup, include_media=False, legacy=False)
        finally:
            replaced.reopen()
        _transfer(col, auth, upload=upload)
    return {"notes": col.note_count()}


@contextmanager
def _server_copy(auth: SyncAuth) -> Iterator[Collection]:
    folder = tempfile.mkdtemp(prefix="anki-mcp-sync-")
    copy = Collection(str(Path(folder, "collection.anki2")))
    try:
        outcome = copy.sync_collection(auth, sync_media=False)
        auth.endpoint = outcome.new_endpoint or auth.endpoint
        if not auth.endpoint:
            auth.ClearField("endpoint")
        if outcome.required in (SyncOutput.FULL_DOWNLOAD, SyncOutput.FULL_SYNC):
            _transfer(copy, auth, upload=False)
        yield copy
    finally:
        copy.close()
        shutil.rmtree(folder, ignore_errors=True)


def _transfer(col: Collection, auth: SyncAuth, *, upload: bool) -> None:
    col.close_for_full_sync()
    try:
        col.full_upload_or_download(auth=auth, server_usn=None, upload=upload)
    finally:
        col.reopen(after_full_sync=True)


def _auth(account: Account) -> SyncAuth:
    return SyncAuth(hkey=account["key"], endpoint=account["endpoint"], io_timeout_secs=60)


def _count(col: Collection, condition: str) -> dict[str, int]:
    """A deletion is that of a note, whose mark in `graves` has the type 1."""
    only = {"graves": " and type = 1"}
    return {
        kind: database(col).scalar(f"select count() from {table} where {condition}{only.get(table, '')}")
        for kind, table in _TABLES.items()
    }


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Anki words these in the user's language, and a caller has to tell them apart."""
    try:
        yield
    except NetworkError as error:
        raise EngineError(f"sync: the server cannot be reached: {str(error).splitlines()[0]}") from error
    except SyncError as error:
        if error.kind is SyncErrorKind.AUTH:
            raise EngineError("sync: the name, password or key was refused") from error
        raise EngineError(f"sync: {error}") from error
