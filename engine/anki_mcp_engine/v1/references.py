"""How v1 names things. Ids are decimal strings, since JSON numbers cannot hold all of them."""

import re
from datetime import datetime, timezone
from typing import Annotated, TypedDict

from anki.collection import Collection
from anki.decks import DeckId
from anki.models import NotetypeDict, NotetypeId

from ..errors import InvalidParamsError, MissingError
from ..library import require_note_type
from ..shapes import Rule
from .failures import ApiError, Failure

_ID = "[1-9][0-9]{0,18}"


def parse_id(text: str) -> int:
    if not re.fullmatch(_ID, text) or int(text) >= 2**63:
        raise InvalidParamsError(f"not an id: {text!r}")
    return int(text)


def between(least: int, most: int) -> Rule:
    return Rule(lambda number: least <= number <= most, minimum=least, maximum=most)


Id = Annotated[str, Rule(parse_id, pattern=f"^{_ID}$")]
Name = Annotated[str, Rule(bool, minLength=1)]


class _IdOrName(TypedDict, total=False):
    id: Id
    name: Name


Reference = Annotated[
    _IdOrName, Rule(lambda given: len(given) == 1, oneOf=[{"required": ["id"]}, {"required": ["name"]}])
]


def resolve_deck(col: Collection, deck: Reference) -> DeckId:
    deck_id = DeckId(parse_id(deck["id"])) if "id" in deck else col.decks.id_for_name(deck["name"])
    if deck_id is None or not col.decks.have(deck_id):
        raise MissingError(f"deck was not found: {deck.get('id') or deck['name']}")
    return deck_id


def resolve_home_deck(col: Collection, deck: Reference) -> DeckId:
    """A deck that cards can be put in."""
    deck_id = resolve_deck(col, deck)
    if col.decks.is_filtered(deck_id):
        raise ApiError(Failure.VALIDATION_FAILED, f"{col.decks.name(deck_id)} is a filtered deck")
    return deck_id


def resolve_note_type(col: Collection, note_type: Reference) -> NotetypeDict:
    if "name" in note_type:
        return require_note_type(col, note_type["name"])
    if found := col.models.get(NotetypeId(parse_id(note_type["id"]))):
        return found
    raise MissingError(f"model was not found: {note_type['id']}")


def summary(entity_id: int, name: str) -> dict[str, str]:
    return {"id": str(entity_id), "name": name}


def timestamp(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
