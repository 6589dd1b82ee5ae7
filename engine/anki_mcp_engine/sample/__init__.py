"""A small collection to try the server on, studied for some weeks by an invented learner."""
