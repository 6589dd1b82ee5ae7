from typing import Any

from anki.cards import CardId
from anki.decks import DeckId, FilteredDeckConfig

from ...errors import InvalidParamsError
from ...host import Session
from ...nesting import refuse_deep_nesting
from ...registry import method

_MOST_CARDS = 99_999


@method("engine.setFilteredDeck", "write")
def set_filtered_deck(
    session: Session, deck: str, terms: list[list[Any]], reschedule: bool, cardIds: list[CardId] | None = None
) -> None:
    """Makes or changes the deck, and builds it. With `cardIds` it takes those, and keeps its searches."""
    col = session.col
    if not 1 <= len(terms) <= 2:
        raise InvalidParamsError("a filtered deck has one or two searches")
    searches = [_term(*term) for term in terms]
    wanted = col.sched.get_or_create_filtered_deck(col.decks.id_for_name(deck) or DeckId(0))
    wanted.name, wanted.allow_empty, wanted.config.reschedule = deck, True, reschedule
    del wanted.config.search_terms[:]
    if cardIds is None:
        wanted.config.search_terms.extend(searches)
    else:
        exact = f"cid:{','.join(map(str, cardIds or [CardId(0)]))}"
        wanted.config.search_terms.append(_term(exact, _MOST_CARDS, searches[0].order))
    selected = col.decks.get_current_id()
    with session.change():
        deck_id = DeckId(col.sched.add_or_update_filtered_deck(wanted).id)
    if col.decks.get_current_id() != selected:  # Anki selects the deck, and the user may be studying another.
        col.decks.select(selected)
    if cardIds is not None:  # Saving it in this way does not build it again.
        col.decks.update_dict({**(col.decks.get_legacy(deck_id) or {}), "terms": terms})


def _term(search: str, limit: int, order: Any) -> FilteredDeckConfig.SearchTerm:
    refuse_deep_nesting(search, "query")
    if order not in FilteredDeckConfig.SearchTerm.Order.values() or not 0 <= limit <= _MOST_CARDS:
        raise InvalidParamsError(f"this Anki takes no order {order} with the limit {limit}")
    return FilteredDeckConfig.SearchTerm(search=search, limit=limit, order=order)
