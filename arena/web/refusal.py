"""A request that the site turns down."""

from collections.abc import Mapping


class Refusal(Exception):
    """An HTTP error. Its message is for the visitor, so it never names a path on the server."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] = {}) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers
