from ...host import Session
from ...registry import method
from ..calls import session_id_of


@method("collection.get", "read")
def get(session: Session) -> dict[str, str]:
    """Name the open profile, its scheduler and the session, which other methods can insist on."""
    return {
        "profile": session.profile,
        "session": session_id_of(session),
        "scheduler": "fsrs" if session.col.get_config("fsrs", False) else "sm2",
    }
