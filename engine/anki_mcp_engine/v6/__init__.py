"""AnkiConnect's classic API, version 6, answered as the add-on answers it, quirks included."""
