"""A game with its seats, bots and clock, and what each client is told. It has no network and no storage."""

from shogun_rules.table.bots import BotMove, BotTurn
from shogun_rules.table.seats import Seat
from shogun_rules.table.table import Table

__all__ = ["BotMove", "BotTurn", "Seat", "Table"]
