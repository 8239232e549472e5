"""Submitted bots: finding one by name, checking it, storing it, and uploading it to a ladder."""
