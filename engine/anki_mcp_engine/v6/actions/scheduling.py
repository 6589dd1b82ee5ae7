from typing import Any, TypedDict

from anki.cards import CardId
from anki.consts import QUEUE_TYPE_SUSPENDED

from ...errors import MissingError
from ...host import Session
from ...library import column_by_id, find_card, scheduler
from ...registry import action


class Answer(TypedDict):
    cardId: CardId
    ease: Any  # The library refuses a bad one when its turn comes, and earlier answers stay.


@action("write")
def answerCards(session: Session, answers: list[Answer]) -> list[bool]:
    answered = []
    for answer in answers:
        card = find_card(session.col, answer["cardId"])
        if card:
            card.start_timer()
            with session.change():
                scheduler(session.col).answerCard(card, answer["ease"])
        answered.append(card is not None)
    return answered


@action("write")
def suspend(session: Session, cards: list[CardId]) -> bool:
    active = _cards_where(session, cards, suspended=False)
    session.col.sched.suspend_cards(active)
    return bool(active)


@action("write")
def unsuspend(session: Session, cards: list[CardId]) -> None:
    # Given buried cards too, the library would unbury them.
    session.col.sched.unsuspend_cards(_cards_where(session, cards, suspended=True))


@action("write")
def setDueDate(session: Session, cards: list[CardId], days: str) -> bool:
    session.col.sched.set_due_date(_known(session, cards), days)
    return True


@action("write")
def forgetCards(session: Session, cards: list[CardId]) -> None:
    session.col.sched.schedule_cards_as_new(_known(session, cards), restore_position=True)


def _known(session: Session, cards: list[CardId]) -> list[CardId]:
    stored = column_by_id(session.col, "cards", "id", cards)
    return [card_id for card_id in dict.fromkeys(cards) if card_id in stored]


def _cards_where(session: Session, cards: list[CardId], *, suspended: bool) -> list[CardId]:
    queues = column_by_id(session.col, "cards", "queue", cards)
    if missing := [card_id for card_id in cards if card_id not in queues]:
        raise MissingError(f"Card was not found: {missing[0]}")
    return [CardId(card) for card, queue in queues.items() if (queue == QUEUE_TYPE_SUSPENDED) == suspended]
