from typing import Any

from ...host import Session
from ...library import DAY_SECONDS, database, today
from ...registry import method
from ..references import timestamp


@method("statistics.getToday", "read")
def get_today(session: Session) -> dict[str, Any]:
    """Count the reviews of Anki's present day, and say when the next day begins."""
    day_start = session.col.sched.day_cutoff - DAY_SECONDS
    return {
        "count": database(session.col).scalar("select count() from revlog where id > ?", day_start * 1000),
        "day": today(session.col).isoformat(),
        "nextDayAt": timestamp(session.col.sched.day_cutoff),
    }
