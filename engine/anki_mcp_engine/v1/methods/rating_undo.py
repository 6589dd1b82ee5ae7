"""Only Anki's own undo takes a rating back whole: its log row, the day's counts and buried siblings."""

from anki.collection import Collection

from ...errors import EngineError
from ...host import Session
from ...library import column_by_id, database, forget_redo
from ...registry import method

rating_step_names: set[str] = set()
"""The names of the add-on's own undo steps into which it has merged a rating."""


def is_rating_latest(col: Collection) -> bool:
    step = col.undo_status().undo
    return step == col.tr.actions_answer_card() or step in rating_step_names


@method("engine.getLatestRating", "read")
def get_latest_rating(session: Session) -> int | None:
    if not is_rating_latest(session.col):
        return None
    latest: int | None = database(session.col).scalar("select max(id) from revlog where ease > 0")
    return latest


@method("engine.undoRating", "history")
def undo_rating(session: Session, reviewId: int) -> None:
    col = session.col
    if get_latest_rating(session) == reviewId:
        col.undo()
        if not column_by_id(col, "revlog", "id", [reviewId]):
            forget_redo(col)
            return
        col.redo()
    raise EngineError("the rating is no longer the latest step")
