"""JSON-RPC methods: those of AnkiConnect's API v1 under their own names, and ours as `engine.*`."""
