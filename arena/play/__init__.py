"""A person against bots, in matches that are kept only in memory. It knows nothing of HTTP."""
