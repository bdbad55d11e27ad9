"""The one exception that the window and the commands show as a plain message."""


class UserError(Exception):
    """A problem that the user can fix. The message names the cause and what to do."""


class MissingPart(UserError):
    """The model was trained without something that the job needs."""
