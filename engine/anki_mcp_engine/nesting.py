"""Anki reads searches, templates and clozes by recursion. Nested too deeply, they end its whole process."""

import re

from .errors import InvalidParamsError

_MAX_DEPTH = 100

_SEARCH = re.compile(r'\\.|"(?:\\.|[^"\\])*"|(?P<open>\()|(?P<close>\))', re.DOTALL)
_TEMPLATE = re.compile(r"(?:\{\{|<%)[{\s]{0,20}(?:(?P<open>[#^])|(?P<close>/))")
_CLOZE = re.compile(r"(?P<open>\{\{c[\d,]+::)|(?P<close>\}\})")


def refuse_deep_nesting(value: object, name: str) -> None:
    """Looks at every text in a parameter. Searches are those named `query` or `queries`."""
    if type(value) is dict:
        for key, member in value.items():
            if type(member) is not str or len(member) > _MAX_DEPTH:  # Most are short, and a call is slow.
                refuse_deep_nesting(member, key)
    elif type(value) is list:
        for item in value:
            refuse_deep_nesting(item, name)
    elif type(value) is str and len(value) > _MAX_DEPTH:
        languages = (_SEARCH, _TEMPLATE, _CLOZE) if name in ("query", "queries") else (_TEMPLATE, _CLOZE)
        if any(_is_too_deep(value, brackets) for brackets in languages):
            raise InvalidParamsError(f"{name} is nested more than {_MAX_DEPTH} levels deep")


def _is_too_deep(text: str, brackets: re.Pattern[str]) -> bool:
    depth = 0
    for bracket in brackets.finditer(text):
        depth = max(0, depth + (bracket.lastgroup == "open") - (bracket.lastgroup == "close"))
        if depth > _MAX_DEPTH:
            return True
    return False
