"""A tournament runner for competing bots."""

__version__ = "1.0.0"
