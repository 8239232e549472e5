"""The site: its pages, live or written to a folder, the JSON API, uploads and the ladder."""
