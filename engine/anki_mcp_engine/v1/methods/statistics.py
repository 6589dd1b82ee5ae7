from datetime import datetime, timedelta, timezone
from typing import Any

from ...host import Session
from ...library import reviews_today
from ...registry import method
from ..references import timestamp


@method("statistics.getToday", "read")
def get_today(session: Session) -> dict[str, Any]:
    """Count the reviews of Anki's present day, and say when the next day begins."""
    next_day = datetime.fromtimestamp(session.col.sched.day_cutoff, timezone.utc)
    return {
        "count": reviews_today(session.col),
        "day": (next_day.astimezone().date() - timedelta(days=1)).isoformat(),
        "nextDayAt": timestamp(next_day.timestamp()),
    }
