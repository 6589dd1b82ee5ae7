from anki.lang import without_unicode_isolation
from aqt import gui_hooks

from ...host import Session
from ...registry import action, method
from ..threads import start_on_main


@method("engine.undo", "history")
def undo(session: Session) -> dict[str, str | None]:
    """Edit > Undo. It names the step that was undone, if there was one."""
    if not session.col.undo_status().undo:
        return {"step": None}
    undone = session.col.undo()
    start_on_main(lambda: gui_hooks.state_did_undo(undone))
    return {"step": without_unicode_isolation(undone.operation)}


@action("history")
def guiUndo(session: Session) -> bool:
    undo(session)
    return True
