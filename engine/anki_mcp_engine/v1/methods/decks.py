from collections import Counter
from typing import Any, Literal

from anki.collection import Collection
from anki.consts import CARD_TYPE_NEW, QUEUE_TYPE_NEW
from anki.decks import DEFAULT_DECK_ID, DeckId, DeckTreeNode
from anki.utils import ids2str

from ...errors import MissingError
from ...host import Session
from ...library import database
from ...registry import method
from ...v6.actions.decks import createDeck, deckNamesAndIds, getDeckStats
from ..failures import ApiError, Failure
from ..items import Items, each
from ..references import Name, Reference, resolve_deck, summary


@method("decks.list", "read")
def list_decks(session: Session) -> list[dict[str, Any]]:
    """List all decks."""
    return [_describe(session.col, deck_id) for deck_id in deckNamesAndIds(session).values()]


@method("decks.get", "read")
def get(session: Session, deck: Reference) -> dict[str, Any]:
    """Read one deck."""
    return _describe(session.col, resolve_deck(session.col, deck))


@method("decks.create", "write")
def create(session: Session, name: Name) -> dict[str, Any]:
    """Create a deck (Parent::Child) and its missing parents, or give the one that has this name."""
    return _describe(session.col, createDeck(session, name))


@method("decks.update", "write")
def update(session: Session, deck: Reference, name: Name) -> dict[str, Any]:
    """Give a deck a new full name. Its subdecks follow."""
    col = session.col
    deck_id = resolve_deck(col, deck)
    if col.decks.id_for_name(name) not in (None, deck_id):  # Anki would add a plus sign.
        raise ApiError(Failure.CONFLICT, f"a deck is already named {name}")
    col.decks.rename(deck_id, name)
    return _describe(col, deck_id)


@method("decks.delete", "write")
def delete(session: Session, decks: list[Reference], deleteCards: Literal[True]) -> Items:
    """Delete decks with their subdecks and cards."""
    col = session.col
    deck_ids: set[DeckId] = set()

    def mark(deck: Reference) -> dict[str, bool]:
        deck_id = resolve_deck(col, deck)
        deck_ids.add(deck_id)
        # The default deck is only emptied.
        holds_anything = col.decks.children(deck_id) or col.decks.card_count(deck_id, include_subdecks=False)
        return {"changed": deck_id != DEFAULT_DECK_ID or bool(holds_anything)}

    items = each(decks, mark)
    col.decks.remove(list(deck_ids))
    return items


@method("decks.getCounts", "read")
def get_counts(session: Session, deck: Reference, includeChildren: bool = True) -> dict[str, Any]:
    """Count the cards to study today, within the daily limits, and all cards."""
    deck_id = resolve_deck(session.col, deck)
    node = session.col.sched.deck_due_tree(deck_id) or DeckTreeNode()  # An empty default deck has none.
    counts = {"new": node.new_count, "learning": node.learn_count, "review": node.review_count}
    if includeChildren:
        return {"deckId": str(deck_id), **counts, "total": node.total_including_children}
    own = (node.new_uncapped, node.intraday_learning + node.interday_learning_uncapped, node.review_uncapped)
    capped = {kind: min(counts[kind], count) for kind, count in zip(counts, own, strict=True)}
    return {"deckId": str(deck_id), **capped, "total": node.total_in_deck}


@method("engine.getDeckOverview", "read")
def get_overview(session: Session) -> dict[str, Any]:
    """`newCards` and `reviewsDue` ignore the daily limits. A card in a filtered deck counts there."""
    decks = deckNamesAndIds(session)
    stats = getDeckStats(session, list(decks))
    # In two parts, so that indexes answer both. A deck that only previews puts new cards in other queues.
    new_cards = database(session.col).all(
        f"select did, count() from cards where did in {ids2str(decks.values())}"
        f" and queue = {QUEUE_TYPE_NEW} group by did"
    )
    previewed = database(session.col).all(
        f"select did from cards where odid != 0 and type = {CARD_TYPE_NEW} and queue > {QUEUE_TYPE_NEW}"
    )
    counts = Counter({row[0]: row[1] for row in new_cards}) + Counter(row[0] for row in previewed)
    return {
        "decks": decks,
        "stats": stats,
        "newCards": dict(counts),
        "reviewsDue": len(session.col.find_cards("is:review -is:learn prop:due<=0")),
    }


def _describe(col: Collection, deck_id: DeckId) -> dict[str, Any]:
    deck = col.decks.get_legacy(deck_id)
    if deck is None:
        raise MissingError(f"deck was not found: {deck_id}")
    return {
        **summary(deck_id, deck["name"]),
        "kind": "filtered" if deck["dyn"] else "normal",
        "presetId": None if deck["dyn"] else str(deck["conf"]),
    }
