from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from anki import consts
from anki.collection import Collection
from anki.decks import DeckId

from ...host import Session
from ...library import forget_redo, scheduler
from ...registry import method
from ..references import Reference, resolve_deck
from .cards import QUEUE_NAMES

_NO_DECK = DeckId(0)
_WHOLE_QUEUE = 2**31 - 1
_QUEUE_NAMES = QUEUE_NAMES | {consts.QUEUE_TYPE_PREVIEW: "learning"}


@method("engine.getQueue", "read", needs="anki.scheduler.v3:Scheduler.get_queued_cards")
def get_queue(session: Session, deck: Reference) -> dict[str, Any]:
    """Every card that Anki would show for the deck now, in its order."""
    col = session.col
    with _briefly_selected(col, resolve_deck(col, deck)):
        queue = scheduler(col).get_queued_cards(fetch_limit=_WHOLE_QUEUE)
    cards = (entry.card for entry in queue.cards)
    return {
        "cards": [
            {"cardId": str(card.id), "queue": _QUEUE_NAMES[card.queue], "due": card.due, "reps": card.reps}
            for card in cards
        ]
    }


def discard_queue(col: Collection) -> None:
    """While it has a queue, Anki answers only the next card, and a refusal empties the undo history."""
    with _briefly_selected(col):
        pass


@contextmanager
def _briefly_selected(col: Collection, deck_id: DeckId = _NO_DECK) -> Iterator[None]:
    """Anki builds a queue only for the selected deck, and selecting is a change.

    Undoing it, unlike selecting the old deck again, also restores the undo history and the collection's
    modification time. It discards the queue as well, so that cards can be answered in any order.
    """
    # Only a selection that differs makes Anki build afresh, so it first selects no deck.
    steps = sum(col.decks.set_current(selection).config for selection in (_NO_DECK, deck_id))
    try:
        yield
    finally:
        for _ in range(steps):
            col.undo()
        forget_redo(col)
