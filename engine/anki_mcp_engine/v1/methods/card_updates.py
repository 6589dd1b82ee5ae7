"""Sets cards' values, each only if the card still holds what the caller read."""

from typing import Any, TypedDict

from anki.cards import Card, CardId
from anki.collection import Collection
from anki.decks import DeckId
from anki.utils import ids2str

from ...errors import InvalidParamsError
from ...host import Session
from ...library import database, find_card
from ...registry import method
from ...review_log import UNSYNCED, Review, add_reviews

_SCHEDULE = {"type", "queue", "due", "ivl", "factor", "reps", "lapses", "left"}
_FSRS = {"memory_state", "desired_retention", "decay", "last_review_time"}
_SETTABLE = _SCHEDULE | _FSRS | {"flags", "original_position", "custom_data"}


class _Update(TypedDict):
    cardId: CardId
    expected: dict[str, int]
    values: dict[str, Any]


class CardUpdate(_Update, total=False):
    removeReviews: list[int]
    addReviews: list[Review]


@method("engine.updateCards", "write")
def update_cards(session: Session, updates: list[CardUpdate]) -> list[bool]:
    """Gives, for each card, whether it held what was expected. Keys are the attributes of Anki's `Card`."""
    col = session.col
    cards = [_updated(col, update) for update in updates]
    if changed := [card for update, card in zip(updates, cards, strict=True) if card and update["values"]]:
        col.update_cards(changed)
    made = [update for update, card in zip(updates, cards, strict=True) if card]

    removed = [review_id for update in made for review_id in update.get("removeReviews", [])]
    added = [(update["cardId"], review) for update in made for review in update.get("addReviews", [])]
    # Only then, since SQL empties Anki's undo history. A row that was synced has to stay.
    if removed:
        database(col).execute(f"delete from revlog where usn = {UNSYNCED} and id in {ids2str(removed)}")
    if added:
        add_reviews(col, added)
    return [card is not None for card in cards]


def _updated(col: Collection, update: CardUpdate) -> Card | None:
    expected, values = update["expected"], update["values"]
    if unknown := (expected.keys() | values.keys()) - _SETTABLE:
        raise InvalidParamsError(f"a card has no value named {min(unknown)}")
    card = find_card(col, update["cardId"])
    if card is None or any(_held(card, key, value) != value for key, value in expected.items()):
        return None
    if card.odid and "due" in values:
        card.did, card.odid, card.odue = card.odid, DeckId(0), 0
    for key, value in values.items():
        setattr(card, key, value)
    return card


def _held(card: Card, key: str, expected: int) -> object:
    """As it would be outside a filtered deck, which gives a card another due date and queue."""
    if card.odid and key == "due":
        return card.odue or card.due
    if card.odid and key == "queue" and card.queue >= 0 and expected >= 0:
        return expected
    return card.user_flag() if key == "flags" else getattr(card, key)
