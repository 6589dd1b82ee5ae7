"""The options that shape a deck's queue. Sort, gather and mix options keep their defaults."""

from random import Random
from typing import Literal

from anki.collection import Collection
from anki.decks import DEFAULT_DECK_CONF_ID, DEFAULT_DECK_ID, DeckId, UpdateDeckConfigs

from anki_mcp_engine.library import scheduler

_RATINGS: tuple[Literal[1, 3, 4], ...] = (1, 3, 3, 3, 4)


def set_rollover(col: Collection, hour: int) -> None:
    preferences = col.get_preferences()
    preferences.scheduling.rollover = hour
    col.set_preferences(preferences)


def vary_options(col: Collection, rng: Random, decks: list[DeckId]) -> None:
    for deck in filter(None, map(col.decks.get_legacy, decks)):
        preset = col.decks.add_config(f"{deck['name']} options")
        preset["new"].update(perDay=rng.randint(0, 12), bury=rng.random() < 0.4)
        preset["rev"].update(perDay=rng.randint(3, 30), bury=rng.random() < 0.4)
        preset["buryInterdayLearning"] = rng.random() < 0.4
        col.decks.update_config(preset)

        deck["conf"] = preset["id"]
        for limit, most in (("newLimit", 8), ("reviewLimit", 20)):
            if rng.random() < 0.25:
                deck[limit] = rng.randint(0, most)
            if rng.random() < 0.15:
                deck[f"{limit}Today"] = {"limit": rng.randint(0, most), "today": col.sched.today}
        col.decks.update_dict(deck)

        if rng.random() < 0.4:
            _shuffle_new_cards(col, rng, deck["id"])


def enable_fsrs(col: Collection) -> None:
    """Saving deck options is what makes Anki work out each card's memory state."""
    presets = [entry.config for entry in col.decks.get_deck_configs_for_update(DEFAULT_DECK_ID).all_config]
    # The target deck is given the last preset.
    presets.sort(key=lambda preset: preset.id == DEFAULT_DECK_CONF_ID)
    col.decks.update_deck_configs(
        UpdateDeckConfigs(target_deck_id=DEFAULT_DECK_ID, configs=presets, fsrs=True)
    )


def study_today(col: Collection, rng: Random, decks: list[DeckId]) -> None:
    """Real answers, which use up some of today's limits and bury siblings."""
    for deck_id in rng.sample(decks, 4):
        for search in ("is:new", "is:due -is:learn"):
            cards = sorted(col.find_cards(f"did:{deck_id} {search} -is:suspended -is:buried"))
            for card in map(col.get_card, rng.sample(cards, min(len(cards), rng.randint(1, 2)))):
                card.start_timer()
                scheduler(col).answerCard(card, rng.choice(_RATINGS))


def _shuffle_new_cards(col: Collection, rng: Random, deck_id: DeckId) -> None:
    """Anki's own shuffle takes no seed. Like it, this keeps siblings at one position."""
    cards = [col.get_card(card_id) for card_id in sorted(col.find_cards(f"did:{deck_id} is:new"))]
    positions = sorted({card.due for card in cards})
    shuffled = dict(zip(positions, rng.sample(positions, len(positions)), strict=True))
    for card in cards:
        card.due = shuffled[card.due]
    col.update_cards(cards)
