"""Which person or team each submitted bot belongs to."""
