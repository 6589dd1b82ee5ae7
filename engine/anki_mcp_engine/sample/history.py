"""Invents a card's past answers, and gives the card the state that follows from them."""

import json
from random import Random
from typing import NamedTuple

from anki import consts
from anki.cards import CardId
from anki.collection import Collection

from ..library import database

DAY = 24 * 60 * 60
AGAIN, HARD, GOOD, EASY = 1, 2, 3, 4

_MANUAL_EASE, _MANUAL_KIND = 0, 4
_LEARNING_STEP = 10 * 60
_RATING_WEIGHTS = {AGAIN: 10, HARD: 10, GOOD: 72, EASY: 8}
_FACTOR_CHANGES = {AGAIN: -200, HARD: -150, GOOD: 0, EASY: 150}


class Entry(NamedTuple):
    second: int  # Since the card's first answer.
    ease: int
    interval: int  # Days, or seconds when negative, as in Anki's log.
    factor: int
    kind: int


class History:
    """One card's answers under a simplified SM-2. Each is given just when the card falls due."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.interval = 0  # Days; 0 until the card first graduates.
        self.step = 0  # Seconds of the learning step that the card waits out; 0 outside learning.
        self.factor = 0
        self.lapses = 0

    def answer_in_learning(self, ease: int, step: int = _LEARNING_STEP) -> None:
        """An answer that leaves the card in learning, or sends it back there."""
        second, kind = self._next_answer()
        if kind == consts.REVLOG_REV:
            self.lapses += 1
            self.interval = 1
            self._adjust_factor(AGAIN)
        self.step = step
        self.entries.append(Entry(second, ease, step // DAY or -step, self.factor, kind))

    def answer_in_review(self, ease: int, longest_interval: int) -> None:
        """An answer that graduates the card, or keeps it in review."""
        second, kind = self._next_answer()
        if kind == consts.REVLOG_REV:
            growth = 1.2 if ease == HARD else self.factor / 1000
            self.interval = max(1, min(longest_interval, round(self.interval * growth + 0.3)))
            self._adjust_factor(ease)
        else:
            self.interval = 1
            self.factor = self.factor or consts.STARTING_FACTOR
        self.step = 0
        self.entries.append(Entry(second, ease, self.interval, self.factor, kind))

    def reschedule_by_hand(self) -> None:
        self.entries.append(self.entries[-1]._replace(ease=_MANUAL_EASE, kind=_MANUAL_KIND))

    def _next_answer(self) -> tuple[int, int]:
        if not self.entries:
            return 0, consts.REVLOG_LRN
        second = self.entries[-1].second + (self.step or self.interval * DAY)
        if not self.step:
            return second, consts.REVLOG_REV
        return second, consts.REVLOG_RELRN if self.interval else consts.REVLOG_LRN

    def _adjust_factor(self, ease: int) -> None:
        self.factor = max(1300, self.factor + _FACTOR_CHANGES[ease])


def invent_history(rng: Random, answers: int, days: int) -> History:
    """A review card with that many answers, at least two, whose intervals add up to `days` at most."""
    history = History()
    history.answer_in_learning(GOOD)
    for answers_left in range(max(1, answers - 1), 0, -1):
        (ease,) = rng.choices(list(_RATING_WEIGHTS), list(_RATING_WEIGHTS.values()))
        if history.step or (ease == AGAIN and answers_left == 1):
            ease = GOOD
        if ease == AGAIN:
            history.answer_in_learning(AGAIN)
        else:
            history.answer_in_review(ease, longest_interval=days // answers_left)
            days -= history.interval
    return history


def backdate(col: Collection, days: int) -> None:
    """Makes the collection older, with all its notes and cards, whose ids are their creation times."""
    db = database(col)
    db.execute("update col set crt = crt - ?", days * DAY)
    db.execute("update notes set id = id - ?", days * DAY * 1000)
    db.execute("update cards set id = id - ?1, nid = nid - ?1", days * DAY * 1000)
    # Anki keeps today's number for as long as the collection is open.
    col.close()
    col.reopen()


class StudyLog:
    """Collects histories and saves them in bulk: Anki's own calls can only answer a card now."""

    def __init__(self, col: Collection, rng: Random) -> None:
        self._col = col
        self._rng = rng
        self._today = col.sched.today
        self.day_start = col.sched.day_cutoff - DAY
        self._reviews: dict[int, tuple[int, ...]] = {}
        self._cards: list[tuple[int | str, ...]] = []

    def record(self, card_id: CardId, history: History, last_answered_at: int) -> None:
        first_answered_at = last_answered_at - history.entries[-1].second
        last_interval = 0
        for second, ease, interval, factor, kind in history.entries:
            review_id = (first_answered_at + second) * 1000
            while review_id in self._reviews:
                review_id += 1
            taken = 0 if ease == _MANUAL_EASE else self._rng.randint(2_000, 15_000)
            self._reviews[review_id] = (card_id, ease, interval, last_interval, factor, taken, kind)
            last_interval = interval

        reps = sum(entry.ease != _MANUAL_EASE for entry in history.entries)
        counts = (history.interval, history.factor, reps, history.lapses, 1 if history.step else 0)
        data = json.dumps({"lrt": last_answered_at})  # Check Database wants the last review's time here.
        self._cards.append((*self._place(history, last_answered_at), *counts, data, card_id))

    def save(self) -> None:
        db = database(self._col)

        def write() -> None:
            db.executemany(
                "insert into revlog (id, usn, cid, ease, ivl, lastIvl, factor, time, type)"
                " values (?, -1, ?, ?, ?, ?, ?, ?, ?)",
                [(review_id, *row) for review_id, row in sorted(self._reviews.items())],
            )
            db.executemany(
                "update cards set type = ?, queue = ?, due = ?, ivl = ?, factor = ?, reps = ?, lapses = ?,"
                " left = ?, data = ? where id = ?",
                self._cards,
            )

        db.transact(write)

    def _place(self, history: History, last_answered_at: int) -> tuple[int, int, int]:
        """The card's type, queue and due."""
        day = self._today + (last_answered_at - self.day_start) // DAY
        if not history.step:
            return consts.CARD_TYPE_REV, consts.QUEUE_TYPE_REV, day + history.interval
        card_type = consts.CARD_TYPE_RELEARNING if history.interval else consts.CARD_TYPE_LRN
        if history.step >= DAY:
            return card_type, consts.QUEUE_TYPE_DAY_LEARN_RELEARN, day + history.step // DAY
        return card_type, consts.QUEUE_TYPE_LRN, last_answered_at + history.step
