from itertools import cycle
from random import Random

from anki.collection import Collection
from anki.decks import DeckId

from .content import GROUPS, PICTURES, Group
from .history import DAY, StudyLog, backdate, invent_history
from .pictures import draw_stripes
from .stock import StockNotes

_AGE_DAYS = 45
_STUDIED_SHARE = 0.75
_DUE_IN_DAYS = (0, 4, -1, 0, 9, 2)  # Dealt to studied cards in turn, so that every deck has some due.
_EVENING = 15 * 60 * 60  # After the start of Anki's day, which is at 04:00.


def fill_sample(col: Collection) -> None:
    for name, colours in PICTURES.items():
        col.media.write_data(name, draw_stripes(colours))
    for group in GROUPS:
        _add_notes(col, group)
    backdate(col, _AGE_DAYS)

    rng = Random(0)
    log = StudyLog(col, rng)
    for group in GROUPS:
        notes = sorted(col.find_notes(f"tag:{group.tag}"))
        studied = notes[: int(len(notes) * _STUDIED_SHARE)]
        cards = (card_id for note_id in studied for card_id in col.card_ids_of_note(note_id))
        for card_id, due_in in zip(cards, cycle(_DUE_IN_DAYS)):
            history = invent_history(rng, answers=rng.randint(4, 8), days=_AGE_DAYS - 5)
            days_ago = max(1, history.interval - due_in)
            log.record(card_id, history, log.day_start - days_ago * DAY + _EVENING + rng.randrange(3600))
    log.save()


def _add_notes(col: Collection, group: Group) -> None:
    deck_id = DeckId(col.decks.add_normal_deck_with_name(group.deck).id)
    stock = StockNotes(col)
    for fields in group.notes:
        col.add_note(stock.new(group.kind, fields, [group.tag]), deck_id)
