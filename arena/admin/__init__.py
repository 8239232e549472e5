"""An organiser's commands that change or copy a whole home: void, delete, forget and backup."""
