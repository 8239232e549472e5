"""Checks the ratings and the stopping rules against simulated bots whose strength is known."""
