"""Creating notes, and asking whether they could be created."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypedDict

from anki.collection import AddNoteRequest, Collection
from anki.consts import MODEL_CLOZE
from anki.decks import DeckId
from anki.notes import NoteFieldsCheckResult as Check
from anki.utils import split_fields, strip_html_media, to_json_bytes

from ...host import Session
from ...library import column_by_id
from ...registry import method
from ...shapes import Rule
from ...v6.actions.adding import find_duplicates
from ..failures import ApiError, Failure
from ..items import Items, each
from ..references import Name, Reference, resolve_deck, resolve_home_deck, resolve_note_type
from .notes import set_fields

_FIELD_ISSUES = {
    Check.EMPTY: ("emptyFirstField", "the first field is empty"),
    Check.MISSING_CLOZE: ("missingCloze", "a cloze note needs a deletion, such as {{c1::text}}"),
    Check.NOTETYPE_NOT_CLOZE: ("notClozeNoteType", "a cloze deletion needs a cloze note type"),
    Check.FIELD_NOT_CLOZE: ("notClozeField", "a cloze deletion is in a field that is not for them"),
}


class _Policy(TypedDict, total=False):
    allow: bool
    scope: Literal["collection", "deck"]
    deck: Reference
    includeChildren: bool
    acrossNoteTypes: bool


_NAMES_ITS_DECK: dict[str, Any] = {
    "if": {"properties": {"scope": {"const": "deck"}}, "required": ["scope"]},
    "then": {"required": ["deck"]},
}
Policy = Annotated[
    _Policy, Rule(lambda given: given.get("scope") != "deck" or "deck" in given, **_NAMES_ITS_DECK)
]


class _Content(TypedDict):
    noteType: Reference
    deck: Reference
    fields: dict[str, str]


class NoteInput(_Content, total=False):
    tags: list[Name]
    duplicates: Policy
    rejectEmptyQuestions: Annotated[bool, Rule(default=True)]


class _Draft:
    def __init__(self, col: Collection, wanted: NoteInput) -> None:
        self._col = col
        self._note_type = resolve_note_type(col, wanted["noteType"])
        self._policy = wanted.get("duplicates", {})
        self._needs_question = wanted.get("rejectEmptyQuestions", True)
        self.deck_id = resolve_home_deck(col, wanted["deck"])
        self.note = col.new_note(self._note_type)
        set_fields(self.note, wanted["fields"])
        self.note.tags = wanted.get("tags", [])
        self.key = _key_of(self.note.fields[0])

    def validation(self, earlier: Sequence["_Draft"] = ()) -> dict[str, Any]:
        """`earlier` holds the drafts with the same first field that are to be added before this one."""
        state = self.note.fields_check()
        issues = [_FIELD_ISSUES[state]] if state in _FIELD_ISSUES else []
        duplicates, repeats_earlier = self._find_duplicates(earlier) if self.key else ([], False)
        if (duplicates or repeats_earlier) and not self._policy.get("allow"):
            issues.append(("duplicate", "another note has the same first field"))
        if self._needs_question and not self._has_question():
            issues.append(("emptyQuestions", "the note would make no card with a question"))
        return {
            "valid": not issues,
            "issues": [{"type": kind, "message": message} for kind, message in issues],
            "duplicateNoteIds": [str(note_id) for note_id in sorted(duplicates)],
        }

    def require_valid(self, earlier: Sequence["_Draft"] = ()) -> None:
        validation = self.validation(earlier)
        if not validation["valid"]:
            reasons = "; ".join(issue["message"] for issue in validation["issues"])
            raise ApiError(Failure.VALIDATION_FAILED, reasons, validation)

    def created(self) -> dict[str, Any]:
        return {"noteId": str(self.note.id), "cardIds": [str(card_id) for card_id in self.note.card_ids()]}

    def _find_duplicates(self, earlier: Sequence["_Draft"]) -> tuple[list[int], bool]:
        decks, across_types = self._scope(), self._policy.get("acrossNoteTypes", False)
        candidates = find_duplicates(self._col, self.note, decks, across_types=across_types)
        # Checksums can be equal by chance.
        texts = column_by_id(self._col, "notes", "flds", candidates)
        duplicates = [
            note_id for note_id, text in texts.items() if _key_of(split_fields(text)[0]) == self.key
        ]
        return duplicates, any(
            (across_types or other.note.mid == self.note.mid) and (decks is None or other.deck_id in decks)
            for other in earlier
        )

    def _scope(self) -> list[DeckId] | None:
        if self._policy.get("scope") != "deck":
            return None
        root = resolve_deck(self._col, self._policy["deck"])
        return self._col.decks.deck_and_child_ids(root) if self._policy.get("includeChildren") else [root]

    def _has_question(self) -> bool:
        if self._note_type["type"] == MODEL_CLOZE:
            return True  # Its fields are checked for a deletion.
        return not all(
            self._col._backend.render_uncommitted_card_legacy(
                note=self.note._to_backend_note(),
                card_ord=template["ord"],
                template=to_json_bytes(template),
                fill_empty=False,
                partial_render=True,
            ).is_empty
            for template in self._note_type["tmpls"]
        )


@method("notes.validate", "read")
def validate(session: Session, note: NoteInput) -> dict[str, Any]:
    """Say whether a note could be created, and if not, why."""
    return _Draft(session.col, note).validation()


@method("notes.validateMany", "read")
def validate_many(session: Session, notes: list[NoteInput]) -> Items:
    """Say for each note, taken alone, whether it could be created."""
    return each(notes, lambda note: validate(session, note))


@method("notes.create", "write")
def create(
    session: Session,
    noteType: Reference,
    deck: Reference,
    fields: dict[str, str],
    tags: list[Name] | None = None,
    duplicates: Policy | None = None,
    rejectEmptyQuestions: bool = True,
) -> dict[str, Any]:
    """Create a note in a deck that exists. Fields map exact names to HTML."""
    wanted = NoteInput(
        noteType=noteType,
        deck=deck,
        fields=fields,
        tags=tags or [],
        duplicates=duplicates or {},
        rejectEmptyQuestions=rejectEmptyQuestions,
    )
    return _add(session, wanted)


@method("notes.createMany", "write")
def create_many(session: Session, notes: list[NoteInput], atomic: bool = False) -> Items:
    """Create notes, each by itself, or with atomic either all or none."""
    if not atomic:
        return each(notes, lambda note: _add(session, note))
    drafts: list[_Draft] = []
    by_key: dict[str, list[_Draft]] = defaultdict(list)

    def prepare(note: NoteInput) -> None:
        draft = _Draft(session.col, note)
        draft.require_valid(by_key[draft.key])
        by_key[draft.key].append(draft)
        drafts.append(draft)

    if refused := [item for item in each(notes, prepare)["items"] if "error" in item]:
        message = f"none was created, because {len(refused)} of {len(notes)} notes cannot be"
        raise ApiError(Failure.VALIDATION_FAILED, message, {"items": refused})
    session.col.add_notes([AddNoteRequest(draft.note, draft.deck_id) for draft in drafts])
    return each(drafts, _Draft.created)


def _add(session: Session, wanted: NoteInput) -> dict[str, Any]:
    draft = _Draft(session.col, wanted)
    draft.require_valid()
    with session.change():
        session.col.add_note(draft.note, draft.deck_id)
    return draft.created()


def _key_of(first_field: str) -> str:
    return strip_html_media(first_field).strip()
