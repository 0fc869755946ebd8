"""Laying variants over a base game."""
