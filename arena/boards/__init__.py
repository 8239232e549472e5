"""Leaderboards, replays and exports, as data and as text."""
