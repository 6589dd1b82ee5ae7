"""Anki reads searches, templates and clozes by recursion. Nested too deeply, they end its whole process."""

import re

from .errors import InvalidParamsError

_MAX_DEPTH = 100

_SEARCH = re.compile(r'\\.|"(?:\\.|[^"\\])*"|(?P<open>\()|(?P<close>\))', re.DOTALL)
_TEMPLATE = re.compile(r"(?:\{\{|<%)[{\s]{0,20}(?:(?P<open>[#^])|(?P<close>/))")
_CLOZE = re.compile(r"(?P<open>\{\{c[\d,]+::)|(?P<close>\}\})")


def refuse_deep_nesting(value: object, name: str) -> None:
    """Looks at every text in a parameter. By custom, a search goes by the name `query`."""
    if isinstance(value, dict):
        for key, member in value.items():
            refuse_deep_nesting(member, key)
    elif isinstance(value, list):
        for item in value:
            refuse_deep_nesting(item, name)
    elif isinstance(value, str) and len(value) > _MAX_DEPTH:
        languages = (_SEARCH, _TEMPLATE, _CLOZE) if name == "query" else (_TEMPLATE, _CLOZE)
        if any(_is_too_deep(value, brackets) for brackets in languages):
            raise InvalidParamsError(f"{name} is nested more than {_MAX_DEPTH} levels deep")


def _is_too_deep(text: str, brackets: re.Pattern[str]) -> bool:
    depth = 0
    for bracket in brackets.finditer(text):
        depth = max(0, depth + (bracket.lastgroup == "open") - (bracket.lastgroup == "close"))
        if depth > _MAX_DEPTH:
            return True
    return False
