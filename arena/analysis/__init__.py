"""Evaluators at work: the luck of a match, and what its moves cost."""
