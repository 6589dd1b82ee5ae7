"""The host that opens a collection file itself, with no desktop Anki."""
