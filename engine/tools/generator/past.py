"""A year of study, which leaves cards in every state."""

import time
from enum import Enum, auto
from random import Random

from anki.cards import CardId
from anki.collection import Collection

from anki_mcp_engine.library import database
from anki_mcp_engine.sample.history import AGAIN, DAY, GOOD, History, StudyLog, invent_history

AGE_DAYS = 370

_MINUTE = 60
_HISTORY_DAYS = 350
_MOST_DAYS_OVERDUE = 14
_RESCHEDULED_SHARE = 0.03


class Fate(Enum):
    NEW = auto()
    LEARNING_NOW = auto()
    LEARNING_SOON = auto()
    LEARNING_LATER = auto()
    DAY_LEARNING = auto()
    RELEARNING = auto()
    DUE = auto()
    OVERDUE = auto()
    NOT_DUE = auto()
    SUSPENDED = auto()
    BURIED = auto()


# Shares of the notes. The rest are not due.
_LASTING_SHARES = {Fate.DUE: 0.06, Fate.OVERDUE: 0.04, Fate.NEW: 0.25, Fate.SUSPENDED: 0.03}
# States that pass within a day or so do not grow with the collection.
_PASSING = (
    Fate.LEARNING_NOW,
    Fate.LEARNING_SOON,
    Fate.LEARNING_LATER,
    Fate.DAY_LEARNING,
    Fate.RELEARNING,
    Fate.BURIED,
)
_PASSING_SHARE, _MOST_PASSING = 0.015, 20
# The learning step, and the range of how long ago it began.
_STEPS = {
    Fate.LEARNING_NOW: (10 * _MINUTE, (15 * _MINUTE, 180 * _MINUTE)),
    Fate.LEARNING_SOON: (15 * _MINUTE, (1, 2 * _MINUTE)),
    Fate.LEARNING_LATER: (60 * _MINUTE, (1, 2 * _MINUTE)),
    Fate.DAY_LEARNING: (DAY, (DAY, 3 * DAY)),
    Fate.RELEARNING: (10 * _MINUTE, (15 * _MINUTE, 180 * _MINUTE)),
}


def add_past(col: Collection, rng: Random, reviews: int) -> None:
    fates = _deal_fates(col, rng)
    log = StudyLog(col, rng)
    now = int(time.time())
    graduates = [
        card for card, fate in fates.items() if fate is Fate.RELEARNING or fate not in (Fate.NEW, *_STEPS)
    ]
    answers = _share_out(rng, reviews, graduates)

    for card_id, fate in fates.items():
        if fate is Fate.NEW:
            continue
        history = invent_history(rng, answers[card_id], _HISTORY_DAYS) if card_id in answers else History()
        if fate in _STEPS:
            step, seconds_ago = _STEPS[fate]
            history.answer_in_learning(AGAIN if fate is Fate.RELEARNING else GOOD, step)
            log.record(card_id, history, now - rng.randint(*seconds_ago))
        else:
            if rng.random() < _RESCHEDULED_SHARE:
                history.reschedule_by_hand()
            days_ago = _days_since_review(rng, fate, history.interval)
            log.record(card_id, history, log.day_start - days_ago * DAY + rng.randrange(DAY - _MINUTE))
    log.save()

    col.sched.suspend_cards([card_id for card_id, fate in fates.items() if fate is Fate.SUSPENDED])
    col.sched.bury_cards([card_id for card_id, fate in fates.items() if fate is Fate.BURIED])


def _deal_fates(col: Collection, rng: Random) -> dict[CardId, Fate]:
    """Exact shares, so that a small collection has every state too. Most siblings share their fate."""
    count = col.note_count()
    shares = _LASTING_SHARES | dict.fromkeys(_PASSING, min(_PASSING_SHARE, _MOST_PASSING / count))
    pool = [fate for fate, share in shares.items() for _ in range(max(1, round(count * share)))]
    pool = (pool + [Fate.NOT_DUE] * count)[:count]
    rng.shuffle(pool)
    note_fates = dict(zip(database(col).list("select id from notes order by id"), pool, strict=True))
    return {
        card_id: rng.choice(pool) if template and rng.random() < 0.3 else note_fates[note_id]
        for card_id, note_id, template in database(col).all(
            "select id, nid, ord from cards order by nid, ord"
        )
    }


def _share_out(rng: Random, total: int, cards: list[CardId]) -> dict[CardId, int]:
    """Uneven whole shares that add up to `total`."""
    weights = [rng.uniform(0.3, 1.7) for _ in cards]
    weight_left = sum(weights)
    shares = {}
    for card_id, weight in zip(cards, weights, strict=True):
        shares[card_id] = round(total * weight / weight_left)
        total -= shares[card_id]
        weight_left -= weight
    return shares


def _days_since_review(rng: Random, fate: Fate, interval: int) -> int:
    if fate is Fate.OVERDUE:
        return interval + rng.randint(1, _MOST_DAYS_OVERDUE)
    if fate in (Fate.DUE, Fate.BURIED):
        return interval
    return rng.randint(1, max(1, interval - 1))
