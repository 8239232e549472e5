"""Training the evaluators that ship with the built-in games."""
