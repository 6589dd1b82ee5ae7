"""The parts of `generate_collection.py`."""
