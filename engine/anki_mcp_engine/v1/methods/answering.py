import time
from typing import Literal

from anki.cards import CardId

from ...errors import MissingError
from ...host import Session
from ...library import find_card, scheduler
from ...registry import method
from ..failures import ApiError, Failure
from .study_queue import discard_queue


@method("engine.answerCard", "write")
def answer_card(
    session: Session, cardId: CardId, ease: Literal[1, 2, 3, 4], milliseconds: int, reps: int | None = None
) -> None:
    """Rates a card, unless it is suspended or buried, or no longer has `reps` reviews. Anki caps the time."""
    card = find_card(session.col, cardId)
    if card is None:
        raise MissingError(f"Card was not found: {cardId}")
    if card.queue < 0 or reps not in (None, card.reps):
        raise ApiError(Failure.CONFLICT, "the card was rated, suspended or buried a moment ago")
    discard_queue(session.col)
    card.timer_started = time.time() - milliseconds / 1000
    scheduler(session.col).answerCard(card, ease)
