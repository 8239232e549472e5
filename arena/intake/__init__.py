"""How bots come in, and are found again: checks, submissions, hand-ins and uploads."""
