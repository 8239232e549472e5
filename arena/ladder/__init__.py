"""The service that keeps a tournament played, and its policy on uploads. It knows nothing of HTTP."""
