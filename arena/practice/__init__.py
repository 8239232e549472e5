"""An author's commands: play, rerun, duel, tune and review."""
