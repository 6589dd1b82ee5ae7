"""A deck's options, saved as Anki's own windows save them."""

import math
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any, TypedDict

from anki.collection import Collection
from anki.deck_config_pb2 import DeckConfig, DeckConfigsForUpdate, UpdateDeckConfigsRequest
from anki.decks_pb2 import Deck
from anki.scheduler_pb2 import ComputeFsrsParamsRequest

from ...errors import InvalidParamsError, MissingError
from ...host import Session
from ...library import database, require_deck
from ...registry import method

_NOT_OWN = {"id", "name", "mod", "usn", "conf", "dyn", "newToday", "revToday", "lrnToday", "timeToday"}
# Those that this Anki has, the newest first.
_PARAM_SLOTS = [slot for n in (6, 5, 4) if hasattr(DeckConfig.Config(), slot := f"fsrs_params_{n}")]
# Each option's name in a preset, the deck's own value that wins over it, and its range.
_NUMBERS = {
    "newPerDay": ("new_per_day", "new", 0, 9999),
    "reviewsPerDay": ("reviews_per_day", "review", 0, 9999),
    "maxInterval": ("maximum_review_interval", None, 1, 36500),
    "desiredRetention": ("desired_retention", "desired_retention", 0.7, 0.9901),
}
_OVERRIDES = {
    "newPerDay": "new_limit",
    "reviewsPerDay": "review_limit",
    "desiredRetention": "desired_retention",
}


class Options(TypedDict, total=False):
    newPerDay: int
    reviewsPerDay: int
    maxInterval: int
    desiredRetention: float
    learningSteps: list[float]
    params: list[float]
    fsrs: bool
    description: str


@method("engine.getDeckSettings", "read")
def get_deck_settings(session: Session, deck: str) -> dict[str, Any]:
    return {key: value for key, value in _legacy(session.col, deck).items() if key not in _NOT_OWN}


@method("engine.setDeckSettings", "write")
def set_deck_settings(session: Session, deck: str, settings: dict[str, Any]) -> None:
    own = {key: value for key, value in settings.items() if key not in _NOT_OWN}
    session.col.decks.update_dict({**_legacy(session.col, deck), **own})


@method("engine.getDeckOverrides", "read")
def get_deck_overrides(session: Session) -> list[dict[str, Any]]:
    """For each deck, what its options hold under "This deck" and, if set today, under "Today only"."""
    today, overrides = session.col.sched.today, []
    for deck_id, kind in database(session.col).all("select id, kind from decks"):
        deck = Deck.KindContainer.FromString(bytes(kind)).normal
        held = {field.name: value for field, value in deck.ListFields()}
        options = {key: held[name] for key, name in _OVERRIDES.items() if name in held}
        limits = {key: held[f"{name}_today"] for key, name in _OVERRIDES.items() if f"{name}_today" in held}
        today_only = {key: limit.limit for key, limit in limits.items() if limit.today == today}
        overrides.append(
            {"deckId": deck_id, "description": deck.description, "options": options, "todayOnly": today_only}
        )
    return overrides


@method("engine.getDeckOptions", "read")
def get_deck_options(session: Session, deck: str) -> dict[str, Any]:
    state, preset = _read(session.col, deck)
    places = {key: (holder, name) for key, holder, name in _places(state, preset)}
    return {
        **{key: getattr(*place) for key, place in places.items()},
        "learningSteps": list(preset.config.learn_steps),
        "params": _params(preset),
        "fsrs": state.fsrs,
        "description": _legacy(session.col, deck)["desc"],
        "own": [
            "fsrs",
            "description",
            *(key for key in places if not isinstance(places[key][0], DeckConfig.Config)),
        ],
    }


@method("engine.setDeckOptions", "write")
def set_deck_options(session: Session, deck: str, options: Options) -> None:
    _check(options)
    col = session.col
    if "description" in options:
        col.decks.update_dict({**_legacy(col, deck), "desc": options["description"]})
    if not options.keys() - {"description"}:
        return
    state, preset = _read(col, deck)
    for key, holder, name in _places(state, preset):
        setattr(holder, name, options.get(key, getattr(holder, name)))
    preset.config.learn_steps[:] = options.get("learningSteps", list(preset.config.learn_steps))
    if "params" in options:
        # Older kinds go there too: Anki clears every slot when the newest is empty.
        getattr(preset.config, _PARAM_SLOTS[0])[:] = options["params"]
    _save(col, deck, state, preset, fsrs=options.get("fsrs", state.fsrs))


@method("engine.setPreset", "write")
def set_preset(session: Session, decks: list[str], presetId: int) -> None:
    """Unlike `setDeckConfigId`, it works out each card's memory by the new preset's parameters."""
    for deck in decks:
        state, _ = _read(session.col, deck)
        preset = _presets(state).get(presetId)
        if preset is None:
            raise MissingError(f"preset was not found: {presetId}")
        with session.change():
            _save(session.col, deck, state, preset, fsrs=state.fsrs)


def _save(col: Collection, deck: str, state: DeckConfigsForUpdate, preset: DeckConfig, *, fsrs: bool) -> None:
    # The request replaces everything. Leaving `fsrs` out would turn it off, and wipe each card's memory.
    request = UpdateDeckConfigsRequest(
        target_deck_id=require_deck(col, deck), configs=[preset], limits=state.current_deck.limits, fsrs=fsrs
    )
    if not request.limits.new_today_active:
        request.limits.ClearField("new_today")
    if not request.limits.review_today_active:
        request.limits.ClearField("review_today")
    for field in request.DESCRIPTOR.fields:
        if field.name != "fsrs" and hasattr(state, field.name):
            setattr(request, field.name, getattr(state, field.name))
    col.decks.update_deck_configs(request)


@method("engine.optimizeFsrs", "read")
def optimize_fsrs(session: Session, deck: str) -> dict[str, Any]:
    """Trains on the reviews of all decks with this preset, and saves nothing."""
    col = session.col
    _, preset = _read(col, deck)
    config, current = preset.config, _params(preset)
    # A search for `preset:NAME` misses some names, and takes the first of two presets that share one.
    users = ",".join(str(one["id"]) for one in col.decks.all() if one.get("conf") == preset.id)
    first_day = datetime.fromisoformat(config.ignore_revlogs_before_date or "1970-01-01")
    search = config.param_search or f"(did:{users or 0}) -is:suspended"
    since = int(first_day.replace(tzinfo=timezone.utc).timestamp() * 1000)
    steps = config.relearn_steps
    request: dict[str, Any] = {
        "search": search,
        "current_params": current,
        "ignore_revlogs_before_ms": since,
        "num_of_relearning_steps": sum(sum(steps[: index + 1]) < 24 * 60 for index in range(len(steps))),
        "health_check": False,
    }
    # Older versions of Anki take fewer arguments, and have another name for the evaluation.
    known = ComputeFsrsParamsRequest.DESCRIPTOR.fields_by_name
    trained = col._backend.compute_fsrs_params(**{key: request[key] for key in request if key in known})
    evaluate: Any = getattr(col._backend, "evaluate_params_legacy", col._backend.evaluate_params)

    def fit(params: list[float]) -> dict[str, float] | None:
        if not trained.fsrs_items:
            return None
        fit = evaluate(params=params, search=search, ignore_revlogs_before_ms=since)
        return {"logLoss": fit.log_loss, "rmse": fit.rmse_bins}

    params = list(trained.params) or current
    return {"params": params, "reviews": trained.fsrs_items, "before": fit(current), "after": fit(params)}


def _legacy(col: Collection, deck: str) -> dict[str, Any]:
    return col.decks.get_legacy(require_deck(col, deck)) or {}


def _read(col: Collection, deck: str) -> tuple[DeckConfigsForUpdate, DeckConfig]:
    if _legacy(col, deck)["dyn"]:
        raise InvalidParamsError(f"a filtered deck has no options: {deck}")
    state = col.decks.get_deck_configs_for_update(require_deck(col, deck))
    presets = _presets(state)
    return state, presets.get(state.current_deck.config_id, presets[1])


def _presets(state: DeckConfigsForUpdate) -> dict[int, DeckConfig]:
    return {entry.config.id: entry.config for entry in state.all_config}


def _places(state: DeckConfigsForUpdate, preset: DeckConfig) -> Iterator[tuple[str, Any, str]]:
    """For each number, the object and the attribute that hold the value in force."""
    limits = state.current_deck.limits
    own = {field.name for field, _ in limits.ListFields()}
    for key, (in_preset, in_deck, _, _) in _NUMBERS.items():
        yield (key, limits, in_deck) if in_deck and in_deck in own else (key, preset.config, in_preset)


def _params(preset: DeckConfig) -> list[float]:
    slots = (list(getattr(preset.config, slot)) for slot in _PARAM_SLOTS)
    return next(filter(None, slots), [])


def _check(options: Options) -> None:
    """Some values make Anki's backend panic, which takes desktop Anki down with it."""
    for key, (_, _, least, most) in _NUMBERS.items():
        value: Any = options.get(key, least)
        if not least <= value <= most:
            raise InvalidParamsError(f"{key} must be from {least} to {most}")
    params = options.get("params", [])
    if len(params) not in (0, 17, 19, 21) or not all(map(math.isfinite, params)):
        raise InvalidParamsError("params must be 17, 19 or 21 numbers, or none")
    if not all(0 < step < 1e7 for step in options.get("learningSteps", [])):
        raise InvalidParamsError("a learning step must be a positive number of minutes")
