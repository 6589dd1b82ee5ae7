"""The host that runs inside desktop Anki, as an add-on."""
