"""The interpreter: state, decisions, chance, views, events and saves."""
