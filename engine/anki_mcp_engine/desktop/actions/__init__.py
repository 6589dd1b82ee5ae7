"""What only the desktop serves. A window action takes no session: it runs between turns, in `in_window`."""
