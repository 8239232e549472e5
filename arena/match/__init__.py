"""The referee: one match or one leg, and its record."""
