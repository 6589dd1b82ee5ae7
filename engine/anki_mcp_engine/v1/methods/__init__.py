"""Importing this package registers every method. Names are spelled as they are on the wire."""

from ...registry import register_modules

register_modules(__name__)
