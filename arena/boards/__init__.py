"""Leaderboards and brackets as data, from what the store holds."""
