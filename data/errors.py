"""The errors that a user can put right."""

from data.i18n import t


class UserError(Exception):
    """Names a cause and its fix. Safe to show or print: it never quotes what was said."""

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(t(message, **values))


class InputError(UserError):
    """A file, or a value that the user gave, cannot be used."""


class ModelError(UserError):
    """A model or its base encoder is missing or damaged."""


class StoreError(UserError):
    """The database cannot be read or written."""


class EditConflict(UserError):
    """Someone else changed the same thing first."""


class AccessDenied(UserError):
    """The viewer may not see or do this."""


class TooLittleData(UserError):
    """An analysis would mean nothing on these sessions. Its message stands in for the result."""
