"""Using evaluators to measure the luck of a match and the cost of its moves."""
