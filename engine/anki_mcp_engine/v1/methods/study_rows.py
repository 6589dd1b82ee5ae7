"""Reads what a forecast needs of each card. `src/anki/classic/study-rows.ts` reads the same from a file."""

from typing import Any

from anki.decks_pb2 import Deck
from anki.utils import ids2str

from ...host import Session
from ...library import database
from ...registry import method

# One JSON text, which leaves the library faster than single values do.
_ROWS = """select json_group_array(json_array(
  id, iif(odid, odid, did), type, queue, iif(odid and odue, odue, due), ivl, factor, left,
  odid != 0, extract_fsrs_variable(data, 's'), extract_fsrs_variable(data, 'd'),
  iif(type, (select id from revlog r where cid = c.id and ease and (r.type != 3 or r.factor)
    order by id desc limit 1), null),
  iif(type and extract_fsrs_variable(data, 's') is null,
    (select group_concat(id || ',' || ease || ',' || r.type || ',' || r.ivl || ',' || r.factor)
      from revlog r where cid = c.id), null)))
  from (select * from cards where id in {} order by id) c"""


@method("engine.getStudyRows", "read")
def get_study_rows(session: Session, query: str) -> dict[str, Any]:
    col = session.col
    decks = database(col).all("select id, common from decks")
    counts = [(deck_id, Deck.Common.FromString(bytes(common))) for deck_id, common in decks]
    return {
        "dayNumber": col.sched.today,
        "fsrs": bool(col.get_config("fsrs", False)),
        "newIgnoresReviewLimit": bool(col.get_config("newCardsIgnoreReviewLimit", False)),
        "limitsStartFromTop": bool(col.get_config("applyAllParentLimits", False)),
        "studiedToday": [
            {"deckId": deck_id, "new": count.new_studied, "reviews": count.review_studied}
            for deck_id, count in counts
            if count.last_day_studied == col.sched.today
        ],
        "rows": database(col).scalar(_ROWS.format(ids2str(col.find_cards(query)))),
    }
