from aqt import mw

from ...errors import EngineError
from ...host import Session
from ...registry import action
from ..threads import start_on_main


@action("history")
def sync(session: Session) -> None:
    """Anki's own sync tells its outcome only to the user, so the collection is synced here first."""
    auth = mw.pm.sync_auth()
    if not auth:
        raise EngineError("sync: auth not configured")
    outcome = session.col.sync_collection(auth, sync_media=False)
    done = [outcome.NO_CHANGES, outcome.NORMAL_SYNC]
    if outcome.required not in done:
        raise EngineError(f"Sync status {outcome.required} not one of {done} - a full sync is required")
    start_on_main(_press_sync_button)


def _press_sync_button() -> None:
    """It syncs media, shows the server's messages and tells other add-ons."""
    if not mw.media_syncer.is_syncing():  # Then the button would open a log.
        mw.on_sync_button_clicked()
