"""What every folder needs: errors, safe text, settings files, and the data that ships with the arena."""
