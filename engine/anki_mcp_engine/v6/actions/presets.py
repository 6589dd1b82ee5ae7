"""Deck options. These actions match deck names exactly, and answer `false` where others fail."""

from typing import Any, Literal

from anki.decks import DEFAULT_DECK_CONF_ID, DeckConfigDict, DeckConfigId
from anki.errors import BackendError

from ...host import Session
from ...registry import action
from .decks import deckNamesAndIds


@action("read")
def getDeckConfig(session: Session, deck: str) -> DeckConfigDict | Literal[False]:
    deck_id = deckNamesAndIds(session).get(deck)
    return session.col.decks.config_dict_for_deck_id(deck_id) if deck_id else False


@action("write")
def saveDeckConfig(session: Session, config: dict[str, Any]) -> bool:
    if not _exists(session, int(config["id"])):
        return False
    try:
        session.col.decks.update_config(config)
    except BackendError:
        return False
    return True


@action("write")
def setDeckConfigId(session: Session, decks: list[str], configId: DeckConfigId) -> bool:
    if not deckNamesAndIds(session).keys() >= set(decks):
        return False
    for deck in filter(None, map(session.col.decks.by_name, decks)):
        with session.change():
            session.col.decks.update_dict({**deck, "conf": configId})
    return True


@action("write")
def cloneDeckConfigId(
    session: Session, name: str, cloneFrom: DeckConfigId = DEFAULT_DECK_CONF_ID
) -> DeckConfigId | Literal[False]:
    if not _exists(session, cloneFrom):
        return False
    return session.col.decks.add_config_returning_id(name, session.col.decks.get_config(cloneFrom))


def _exists(session: Session, preset_id: int) -> bool:
    # Asked for an unknown id, the library hands out the default preset.
    return any(preset["id"] == preset_id for preset in session.col.decks.all_config())
