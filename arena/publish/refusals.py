"""Why somebody is not shown something. The messages are for visitors, so they name no path on the server."""


class NotShown(Exception):
    """It does not exist, or it is hidden."""


class NotYours(Exception):
    """It belongs to another member."""
