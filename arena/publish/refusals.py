"""Why somebody is not shown something. The messages are for visitors, so they name no path on the server."""


class NotShown(Exception):
    """The requested thing does not exist, or is hidden."""


class NotYours(Exception):
    """The requested bot belongs to another member."""
