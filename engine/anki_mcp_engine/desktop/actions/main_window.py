"""The main window's screens: the deck list, a deck's overview and the reviewer."""

from collections.abc import Callable
from typing import Any, Literal

from anki.cards import Card
from anki.collection import Collection
from aqt import mw

from ...errors import EngineError
from ...library import scheduler
from ...registry import action
from ...v6.actions.notes import describe_fields
from ..main_page import once_page_loaded
from ..screen import refresh_reviewer
from ..threads import in_window


@action("read")
def guiDeckBrowser() -> None:
    def show_decks(_: Collection) -> bool:
        mw.moveToState("deckBrowser")
        return True

    once_page_loaded(show_decks)


@action("read")
def guiDeckOverview(name: str) -> bool:
    return once_page_loaded(lambda col: _show_deck(col, name, "overview"))


@action("read")
def guiDeckReview(name: str) -> bool:
    return once_page_loaded(lambda col: _show_deck(col, name, "review"))


@action("read")
def guiReviewActive() -> bool:
    return _in_review(lambda _: True)


@action("read")
def guiCurrentCard() -> dict[str, Any]:
    return in_window(_describe_current_card)


@action("read", needs="aqt.reviewer:Reviewer._showQuestion")
def guiShowQuestion() -> bool:
    return _in_review(lambda _: mw.reviewer._showQuestion())


@action("read", needs="aqt.reviewer:Reviewer._showAnswer")
def guiShowAnswer() -> bool:
    return _in_review(lambda _: mw.reviewer._showAnswer())


@action("write", needs="aqt.reviewer:Reviewer._answerCard")
def guiAnswerCard(ease: int) -> bool:
    """Anki saves the answer itself, before the next action runs."""

    def answer(_: Collection) -> bool:
        if _current_card() is None or mw.reviewer.state != "answer" or ease not in _buttons():
            return False
        mw.reviewer._answerCard(ease)
        return True

    return in_window(answer)


def _show_deck(col: Collection, name: str, screen: Literal["overview", "review"]) -> bool:
    deck_id = col.decks.id_for_name(name)
    if deck_id is None:
        return False
    col.decks.select(deck_id)
    mw.update_undo_actions()
    col.startTimebox()
    mw.moveToState(screen)
    return True


def _current_card() -> Card | None:
    refresh_reviewer()
    card: Card | None = mw.reviewer.card if mw.state == "review" else None
    return card


def _in_review(act: Callable[[Card], object]) -> bool:
    def act_on_card(_: Collection) -> bool:
        if card := _current_card():
            act(card)
        return card is not None

    return in_window(act_on_card)


def _buttons() -> list[int]:
    return [ease for ease, _label in mw.reviewer._answerButtonList()]


def _describe_current_card(col: Collection) -> dict[str, Any]:
    card = _current_card()
    if card is None:
        raise EngineError("Gui review is not currently active.")
    note_type = card.note_type()
    return {
        "cardId": card.id,
        "fields": describe_fields(note_type, card.note().fields),
        "fieldOrder": card.ord,
        "question": card.question(),
        "answer": card.answer(),
        "buttons": _buttons(),
        "nextReviews": list(scheduler(col).describe_next_states(mw.reviewer._v3.states)),
        "modelName": note_type["name"],
        "deckName": col.decks.name(card.did),
        "css": note_type["css"],
        "template": card.template()["name"],
    }
