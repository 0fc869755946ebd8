"""Piles: bags whose cards also have an order, which is fixed only as far as anyone has seen it."""
