from functools import partial
from typing import Annotated, Any

from anki import consts
from anki.cards import Card, CardId
from anki.collection import Collection

from ...errors import MissingError
from ...host import Session
from ...library import DAY_SECONDS, FIRST_TIMESTAMP, database, find_card
from ...registry import method
from ...v6.actions.scheduling import suspend, unsuspend
from ..items import Items, acknowledged, each
from ..paging import Limit, Sort, page, search
from ..references import Id, Name, Reference, between, resolve_home_deck, summary, timestamp

_TYPES = ("new", "learning", "review", "relearning")
QUEUE_NAMES: dict[int, str] = {
    consts.QUEUE_TYPE_NEW: "new",
    consts.QUEUE_TYPE_LRN: "learning",
    consts.QUEUE_TYPE_REV: "review",
    consts.QUEUE_TYPE_DAY_LEARN_RELEARN: "dayLearning",
    consts.QUEUE_TYPE_PREVIEW: "preview",
    consts.QUEUE_TYPE_SUSPENDED: "suspended",
    consts.QUEUE_TYPE_SIBLING_BURIED: "buriedByScheduler",
    consts.QUEUE_TYPE_MANUALLY_BURIED: "buriedByUser",
}


@method("cards.get", "read")
def get(session: Session, id: Id) -> dict[str, Any]:
    """Read a card's deck, flag and scheduling."""
    col = session.col
    card = _require_card(col, id)
    return {
        "id": id,
        "noteId": str(card.nid),
        "deck": summary(card.did, col.decks.name(card.did)),
        "homeDeck": summary(card.odid, col.decks.name(card.odid)) if card.odid else None,
        "templateIndex": card.ord,
        "flags": card.user_flag(),
        "modifiedAt": timestamp(card.mod),
        "scheduling": _scheduling(col, card),
    }


@method("cards.getMany", "read")
def get_many(session: Session, ids: list[Id]) -> Items:
    """Read several cards."""
    return each(ids, partial(get, session))


@method("cards.search", "read")
def search_cards(
    session: Session, query: str, sort: Sort | None = None, limit: Limit = 100, cursor: Name | None = None
) -> dict[str, Any]:
    """Find card ids with an Anki search. An empty one matches all.

    A sort column is one of the browser's, such as cardDue. For the next page, repeat the call with cursor.
    """
    col = session.col
    return page(col, "cards", (query, sort), limit, cursor, lambda: search(col, "cards", query, sort))


@method("cards.render", "read")
def render(session: Session, id: Id) -> dict[str, str]:
    """Give both sides of a card as HTML, and their CSS."""
    output = _require_card(session.col, id).render_output()
    return {
        "cardId": id,
        "questionHtml": output.question_text,
        "answerHtml": output.answer_text,
        "css": output.css,
    }


@method("cards.move", "write")
def move(session: Session, ids: list[Id], deck: Reference) -> Items:
    """Move cards to a deck that exists."""
    deck_id = resolve_home_deck(session.col, deck)
    return acknowledged(session.col, "cards", "did", ids, partial(session.col.set_deck, deck_id=deck_id))


@method("cards.setSuspended", "write")
def set_suspended(session: Session, ids: list[Id], suspended: bool) -> Items:
    """Suspend cards, or bring suspended ones back."""
    change = partial(suspend, session) if suspended else partial(unsuspend, session)
    return acknowledged(session.col, "cards", "queue", ids, change)


@method("cards.setFlags", "write")
def set_flags(session: Session, ids: list[Id], flag: Annotated[int, between(0, 7)]) -> Items:
    """Set the flag of cards: 0 none, 1 red, 2 orange, 3 green, 4 blue, 5 pink, 6 turquoise, 7 purple."""
    return acknowledged(
        session.col, "cards", "flags", ids, partial(session.col.set_user_flag_for_cards, flag)
    )


def _require_card(col: Collection, card_id: str) -> Card:
    if card := find_card(col, CardId(int(card_id))):
        return card
    raise MissingError(f"Card was not found: {card_id}")


def _scheduling(col: Collection, card: Card) -> dict[str, Any]:
    memory = card.memory_state
    return {
        "type": _TYPES[card.type],
        "queue": QUEUE_NAMES[card.queue],
        "due": _due(card),
        "intervalDays": max(card.ivl, 0),
        "remainingSteps": card.left % 1000,
        "repetitions": card.reps,
        "lapses": card.lapses,
        "sm2EasePermille": card.factor,
        "learningIntervalSeconds": _learning_seconds(col, card),
        "fsrsMemory": {"difficulty": memory.difficulty, "stabilityDays": memory.stability}
        if memory
        else None,
        "desiredRetention": card.desired_retention,
    }


def _due(card: Card) -> dict[str, Any]:
    # A filtered deck keeps its own order in `due`, until the card is answered there.
    due = card.odue if card.odid and card.odue and card.due < FIRST_TIMESTAMP else card.due
    if due >= FIRST_TIMESTAMP:
        return {"kind": "timestamp", "at": timestamp(due)}
    if card.type == consts.CARD_TYPE_NEW:
        return {"kind": "position", "position": max(due, 0)}
    return {"kind": "day", "day": due}


def _learning_seconds(col: Collection, card: Card) -> int | None:
    """Only the log knows a step's length: in days, or in seconds when negative."""
    if card.type not in (consts.CARD_TYPE_LRN, consts.CARD_TYPE_RELEARNING):
        return None
    step: int | None = database(col).scalar(
        "select ivl from revlog where cid = ? and ease > 0 order by id desc limit 1", card.id
    )
    return step and (-step if step < 0 else step * DAY_SECONDS)
