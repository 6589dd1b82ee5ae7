from ...host import Session
from ...registry import action
from ...v1.methods.study_queue import briefly_selected
from ...v6.actions import scheduling


@action("write")
def answerCards(session: Session, answers: list[scheduling.Answer]) -> list[bool]:
    """While a deck is open Anki refuses all but its next card, and a refusal empties the undo history."""
    with briefly_selected(session.col, session.col.decks.selected()):
        pass  # That discards the deck's queue.
    return scheduling.answerCards(session, answers)
