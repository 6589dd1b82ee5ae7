"""Decks, and notes made of random words."""

from random import Random

from anki.collection import AddNoteRequest, Collection
from anki.decks import DeckId

from anki_mcp_engine.sample.stock import Stock, StockNotes

_DECKS = (
    "History",
    "Languages",
    "Languages::French",
    "Languages::Spanish",
    "Languages::Spanish::Nouns",
    "Languages::Spanish::Verbs",
    "Science",
    "Science::Biology",
    "Science::Chemistry",
)
_KIND_WEIGHTS = {Stock.BASIC: 75, Stock.REVERSED: 13, Stock.CLOZE: 12}
_WORDS = """
    acid amber anchor apple arch autumn basin beacon berry bridge candle canyon carbon castle cedar cell
    circle cloud comet copper coral crystal delta desert ember empire engine enzyme falcon feather field
    forest fossil garden glacier granite harbour harvest honey island ivory journey kernel ladder lantern
    lemon letter marble market meadow mirror mountain needle nerve ocean orbit orchard oxygen palace pepper
    planet prism quartz rabbit river saddle salt shadow signal silver spring stone temple thunder timber
    treaty tunnel valley velvet village violet water wheat willow window winter zinc café niño forêt
""".split()  # noqa: SIM905
_TAGS = (
    *(f"level::{level}" for level in ("easy", "medium", "hard")),
    *(f"source::{book}::chapter{number}" for book in ("reader", "workbook") for number in range(1, 7)),
    "exam",
)


def add_notes(col: Collection, rng: Random, count: int) -> list[DeckId]:
    decks = [DeckId(col.decks.add_normal_deck_with_name(name).id) for name in _DECKS]
    stock = StockNotes(col)
    kinds = rng.choices(list(_KIND_WEIGHTS), list(_KIND_WEIGHTS.values()), k=count)
    notes = [
        stock.new(kind, _fields(rng, kind, number), rng.sample(_TAGS, rng.randint(0, 3)))
        for number, kind in enumerate(kinds, start=1)
    ]
    col.add_notes([AddNoteRequest(note, rng.choice(decks)) for note in notes])
    return decks


def _fields(rng: Random, kind: Stock, number: int) -> list[str]:
    """The number keeps notes from being duplicates."""

    def words(most: int) -> str:
        return " ".join(rng.choices(_WORDS, k=rng.randint(1, most)))

    if kind is Stock.CLOZE:
        gaps = (f"{words(4)} {{{{c{gap}::{words(2)}}}}}" for gap in range(1, rng.randint(1, 3) + 1))
        return [f"{' '.join(gaps)} {number}", words(6)]
    return [f"{words(3)} {words(3)} {number}", f"<b>{words(2)}</b> {words(10)}"]
