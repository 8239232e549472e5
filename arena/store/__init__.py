"""The home folder's SQLite database and its migrations. This is the only place with SQL."""
