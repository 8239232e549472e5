"""Leaderboards, replays, exports and audits, as data and as text."""
