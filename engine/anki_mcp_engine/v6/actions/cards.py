from typing import Any

from anki.cards import Card, CardId
from anki.collection import Collection
from anki.notes import NoteId

from ...errors import MissingError
from ...host import Session
from ...library import column_by_id, find_card, scheduler
from ...registry import action
from .notes import describe_fields

# Setting one of these takes `warning_check`.
_GUARDED_KEYS = frozenset(
    {
        "did",
        "id",
        "ivl",
        "lapses",
        "left",
        "mod",
        "nid",
        "odid",
        "odue",
        "ord",
        "queue",
        "reps",
        "type",
        "usn",
    }
)


@action("read")
def findCards(session: Session, query: str | None = None) -> list[CardId]:
    return [] if query is None else list(session.col.find_cards(query))


@action("read")
def cardsInfo(session: Session, cards: list[CardId]) -> list[dict[str, Any]]:
    found = (find_card(session.col, card_id) for card_id in cards)
    return [_describe(session.col, card) if card else {} for card in found]


@action("read")
def cardsModTime(session: Session, cards: list[CardId]) -> list[dict[str, int]]:
    times = column_by_id(session.col, "cards", "mod", cards)
    return [{"cardId": card_id, "mod": times[card_id]} if card_id in times else {} for card_id in cards]


@action("read")
def cardsToNotes(session: Session, cards: list[CardId]) -> list[NoteId]:
    return list(dict.fromkeys(column_by_id(session.col, "cards", "nid", cards).values()))


@action("read")
def getEaseFactors(session: Session, cards: list[CardId]) -> list[int | None]:
    factors = column_by_id(session.col, "cards", "factor", cards)
    return [factors.get(card_id) for card_id in cards]


@action("write")
def setSpecificValueOfCard(
    session: Session, card: Any, keys: Any, newValues: Any, warning_check: bool = False
) -> object:
    """Answers `false` to a malformed request, `[[false, reason]]` to a failure and `[true]` otherwise."""
    well_formed = isinstance(card, int) and isinstance(keys, list) and isinstance(newValues, list)
    if not well_formed or len(keys) != len(newValues):
        return False
    if not warning_check and _GUARDED_KEYS.intersection(keys):
        return False
    try:
        stored = find_card(session.col, card)
        if stored is None:
            raise MissingError(f"Card was not found: {card}")
        for key, value in zip(keys, newValues, strict=True):
            setattr(stored, key, value)
        session.col.update_card(stored)
    except Exception as error:
        return [[False, str(error)]]
    return [True]


def _describe(col: Collection, card: Card) -> dict[str, Any]:
    note_type = card.note_type()
    next_states = col._backend.get_scheduling_states(card.id)
    return {
        "cardId": card.id,
        "fields": describe_fields(note_type, card.note().fields),
        "fieldOrder": card.ord,
        "question": card.question(),
        "answer": card.answer(),
        "modelName": note_type["name"],
        "ord": card.ord,
        "deckName": col.decks.name(card.did, default=True),
        "css": note_type["css"],
        "factor": card.factor,
        "interval": card.ivl,
        "note": card.nid,
        "type": card.type,
        "queue": card.queue,
        "due": card.due,
        "reps": card.reps,
        "lapses": card.lapses,
        "left": card.left,
        "mod": card.mod,
        "nextReviews": list(scheduler(col).describe_next_states(next_states)),
        "flags": card.flags,
    }
