from collections.abc import Iterator
from typing import Any

from anki.cards import CardId
from anki.decks import DEFAULT_DECK_ID, DeckId, DeckTreeNode
from anki.utils import ids2str

from ...errors import InvalidParamsError
from ...host import Session
from ...library import column_by_id, database
from ...registry import action


@action("read")
def deckNames(session: Session) -> list[str]:
    return list(deckNamesAndIds(session))


@action("read")
def deckNamesAndIds(session: Session) -> dict[str, DeckId]:
    return {deck.name: DeckId(deck.id) for deck in session.col.decks.all_names_and_ids()}


@action("read")
def getDecks(session: Session, cards: list[CardId]) -> dict[str, list[CardId]]:
    deck_ids = column_by_id(session.col, "cards", "did", cards)
    names = {
        deck_id: session.col.decks.name(deck_id, default=True)
        for deck_id in {DEFAULT_DECK_ID, *deck_ids.values()}
    }
    cards_by_deck: dict[str, list[CardId]] = {}
    for card_id in cards:
        cards_by_deck.setdefault(names[deck_ids.get(card_id, DEFAULT_DECK_ID)], []).append(card_id)
    return cards_by_deck


@action("read")
def getDeckStats(session: Session, decks: list[str]) -> dict[int, dict[str, Any]]:
    wanted = {createDeck(session, name) for name in decks}
    return {
        node.deck_id: {
            "deck_id": node.deck_id,
            "name": node.name,
            "new_count": node.new_count,
            "learn_count": node.learn_count,
            "review_count": node.review_count,
            "total_in_deck": node.total_in_deck,
        }
        for node in _descendants(session.col.sched.deck_due_tree())
        if node.deck_id in wanted
    }


@action("write")
def createDeck(session: Session, deck: str) -> DeckId:
    """Some reads call this too, since the add-on creates any deck that they name. Hence the bracket."""
    if existing := session.col.decks.id_for_name(deck):
        return existing
    with session.change():
        created = session.col.decks.id(deck)
    assert created is not None
    return created


@action("write")
def changeDeck(session: Session, cards: list[CardId], deck: str) -> None:
    """Anki's own move forgets FSRS memory and refits the learning steps, which no undo could take back."""
    col = session.col
    query = f"select id from cards where id in {ids2str(cards)} and (left or instr(data, '\"s\":'))"
    before = [col.get_card(card_id) for card_id in database(col).list(query)]
    col.set_deck(cards, createDeck(session, deck))
    moved = [col.get_card(card.id) for card in before]
    for old, new in zip(before, moved, strict=True):
        for name in ("left", "memory_state", "desired_retention", "decay", "last_review_time"):
            setattr(new, name, getattr(old, name, None))
    if moved:
        col.update_cards(moved)


@action("write")
def deleteDecks(session: Session, decks: list[str], cardsToo: bool = False) -> None:
    if not cardsToo:
        raise InvalidParamsError(
            "Since Anki 2.1.28 it's not possible to delete decks without deleting cards as well"
        )
    ids = deckNamesAndIds(session)
    session.col.decks.remove([ids[name] for name in decks if name in ids])


def _descendants(node: DeckTreeNode) -> Iterator[DeckTreeNode]:
    for child in node.children:
        yield child
        yield from _descendants(child)
