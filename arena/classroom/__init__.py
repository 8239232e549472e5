"""A teacher's commands: downloads from course sites, class lists, grades and feedback notes."""
