"""Closing a tournament with an audit file, and verifying such a file."""
