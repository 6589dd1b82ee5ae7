"""The benchmark's jobs, done directly in Anki's library. Run it with `engine` on PYTHONPATH.

For each job's name on stdin it prints the milliseconds that the work took. It changes the collection.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import anki.collection  # noqa: F401 (Anki's modules import each other, and this one must come first)
from anki.cards import Card, CardId
from anki.collection import AddNoteRequest, Collection, ImportCsvRequest
from anki.decks import DeckId
from anki.import_export_pb2 import CsvMetadata
from anki.lang import set_lang
from anki.utils import ids2str

from anki_mcp_engine.library import DAY_SECONDS, database, require_note_type, scheduler

_DECK = "Benchmark"
_NO_DECK = DeckId(0)


class Jobs:
    """A job prepares, does its work under `_timed`, and cleans up."""

    def __init__(self, col: Collection) -> None:
        self._col = col
        self.milliseconds = 0.0

    def deck_list(self) -> None:
        with self._timed():
            self._col.sched.deck_due_tree()

    def search(self) -> None:
        col = self._col
        with self._timed():
            for note_id in sorted(col.find_notes("is:review"))[:25]:
                col.decks.name(col.get_note(note_id).cards()[0].did)

    def deck_statistics(self) -> None:
        decks = self._col.sched.deck_due_tree().children
        largest = max(decks, key=lambda deck: deck.total_including_children)
        with self._timed():
            self._tally_cards(
                f"+did in {ids2str(self._col.decks.deck_and_child_ids(DeckId(largest.deck_id)))}"
            )

    def collection_statistics(self) -> None:
        with self._timed():
            self._tally_cards("true")

    def reviews(self) -> None:
        day_end = self._col.sched.day_cutoff * 1000
        with self._timed():
            database(self._col).all(
                "select (?1 - id) / ?2, ease, type, count(), sum(time) from revlog"
                " where id >= ?1 - 30 * ?2 group by 1, 2, 3",
                day_end,
                DAY_SECONDS * 1000,
            )

    def first_card(self) -> None:
        self._col.decks.set_current(_NO_DECK)  # Anki then forgets its queue.
        with self._timed():
            self._start_studying()

    def later_card(self) -> None:
        """As in Anki's reviewer, whose counts come with the queue that it keeps."""
        card = self._start_studying()
        with self._timed():
            card.answer()
            scheduler(self._col).answerCard(card, 3)
            self._next_card()

    def add_notes(self) -> None:
        with self._own_deck() as deck_id, self._timed():
            self._add(100, deck_id)

    def edit_notes(self) -> None:
        col = self._col
        with self._own_deck() as deck_id:
            self._add(100, deck_id)
            note_ids = col.find_notes(f"deck:{_DECK}")
            with self._timed():
                notes = [col.get_note(note_id) for note_id in note_ids]
                for note in notes:
                    note["Back"] = "edited"
                col.update_notes(notes)

    def read_notes(self) -> None:
        note_ids = self._col.find_notes("is:review")[:50]
        with self._timed():
            for note_id in note_ids:
                self._col.get_note(note_id).card_ids()

    def import_rows(self) -> None:
        col = self._col
        file = Path(col.path).with_name("rows.csv")
        file.write_text("\n".join(f"imported question {i},answer {i}" for i in range(10_000)))
        with self._own_deck() as deck_id, self._timed():
            metadata = col.get_csv_metadata(str(file), CsvMetadata.COMMA)
            metadata.deck_id = deck_id
            metadata.global_notetype.id = require_note_type(col, "Basic")["id"]
            metadata.global_notetype.field_columns[:] = [1, 2]
            log = col.import_csv(ImportCsvRequest(path=str(file), metadata=metadata)).log
            assert len(log.new) == 10_000

    def _tally_cards(self, condition: str) -> None:
        self._col.sched.deck_due_tree()
        db = database(self._col)
        db.all(f"select type, queue, count() from cards where {condition} group by 1, 2")
        for column in ("factor", "ivl"):
            db.all(f"select {column}, count() from cards where {condition} and type in (2, 3) group by 1")

    def _start_studying(self) -> Card:
        decks = self._col.sched.deck_due_tree().children
        self._col.decks.set_current(DeckId(next(deck.deck_id for deck in decks if deck.review_count)))
        return self._next_card()

    def _next_card(self) -> Card:
        card = self._col.get_card(CardId(scheduler(self._col).get_queued_cards().cards[0].card.id))
        card.start_timer()
        card.question()
        return card

    def _add(self, count: int, deck_id: DeckId) -> None:
        requests = []
        for i in range(count):
            note = self._col.new_note(require_note_type(self._col, "Basic"))
            note.fields = [f"benchmark question {i}", f"answer {i}"]
            note.fields_check()  # It looks for a duplicate.
            requests.append(AddNoteRequest(note, deck_id))
        self._col.add_notes(requests)

    @contextmanager
    def _own_deck(self) -> Iterator[DeckId]:
        deck_id = DeckId(self._col.decks.add_normal_deck_with_name(_DECK).id)
        yield deck_id
        self._col.decks.remove([deck_id])

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.milliseconds = (time.perf_counter() - started) * 1000


def main() -> None:
    set_lang("en")
    with closing(Collection(sys.argv[1])) as col:
        jobs = Jobs(col)
        for name in sys.stdin:
            getattr(jobs, name.strip())()
            print(jobs.milliseconds, flush=True)


if __name__ == "__main__":
    main()
