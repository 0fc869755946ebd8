"""Plays games in bulk, in C that is compiled from the rules. Tools import `native.api`."""
