"""The Python back end, which is the reference for how rules play."""
