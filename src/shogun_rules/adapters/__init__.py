"""The library for other languages (JSON lines) and for other frameworks (PettingZoo, OpenSpiel)."""
