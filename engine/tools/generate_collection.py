"""Generates a collection for tests and benchmarks. Run it with `engine` on PYTHONPATH."""

import argparse
from contextlib import closing
from pathlib import Path
from random import Random

from anki.collection import Collection
from anki.lang import set_lang

from anki_mcp_engine.library import database
from anki_mcp_engine.sample.history import backdate
from generator.notes import add_notes
from generator.options import enable_fsrs, set_rollover, study_today, vary_options
from generator.past import AGE_DAYS, add_past


def main() -> None:
    options = _parse_options()
    rng = Random(options.seed)
    set_lang("en")
    options.file.parent.mkdir(parents=True, exist_ok=True)
    with closing(Collection(str(options.file))) as col:
        set_rollover(col, options.rollover)
        decks = add_notes(col, rng, options.notes)
        backdate(col, AGE_DAYS)
        add_past(col, rng, options.reviews)
        if options.varied_options:
            vary_options(col, rng, decks)
        if options.fsrs:
            enable_fsrs(col)
        if options.varied_options:
            study_today(col, rng, decks)
        # Without planner statistics, each duplicate check scans every note.
        database(col).execute("analyze")


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a new .anki2 file")
    parser.add_argument("--notes", type=int, required=True, help="exactly this many notes")
    parser.add_argument("--reviews", type=int, required=True, help="at least this many answers in the log")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--rollover", type=int, choices=range(24), default=4, metavar="HOUR")
    parser.add_argument(
        "--varied-options", action="store_true", help="small limits, burying, and cards studied today"
    )
    parser.add_argument("--fsrs", action="store_true")
    options = parser.parse_args()
    if options.file.exists() or options.file.suffix != ".anki2":
        parser.error(f"not a new .anki2 file: {options.file}")
    if options.notes < 1:
        parser.error("--notes must be at least 1")
    return options


if __name__ == "__main__":
    main()
