"""Errors that a user can mend. One handler turns them into a page, a JSON reply or a command's message."""


class UserError(Exception):
    """The message names the cause and is safe to show."""


class NotFoundError(UserError):
    """The thing asked for does not exist, or the user may not know that it does."""


class ForbiddenError(UserError):
    """The user's role does not allow this."""


class ConflictError(UserError):
    """Someone else changed the same thing first."""
