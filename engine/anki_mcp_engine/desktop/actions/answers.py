from ...host import Session
from ...registry import action
from ...v1.methods.study_queue import discard_queue
from ...v6.actions import scheduling


@action("write")
def answerCards(session: Session, answers: list[scheduling.Answer]) -> list[bool]:
    discard_queue(session.col)
    return scheduling.answerCards(session, answers)
