"""The site: its pages, live or written to a folder, and the JSON API."""
