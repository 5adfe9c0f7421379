"""The errors that a user can put right."""

from typing import Self

from data.i18n import t


class UserError(Exception):
    """Names a cause and its fix. Safe to show or print: it never quotes what was said."""

    # How to put it right on the command line. A page has its own controls for that.
    option = ""

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(t(message, **values))

    def with_option(self, option: str) -> Self:
        self.option = option
        return self


class InputError(UserError):
    """A file, or a value that the user gave, cannot be used."""


class ModelError(UserError):
    """A model or its base encoder is missing or damaged."""


class DamagedDownload(ModelError):
    """Downloading it again would settle it."""


class ChatError(ModelError):
    """A language model gave no usable answer. Nothing is lost, and it can be asked again."""


class StoreError(UserError):
    """The database cannot be read or written."""


class DamagedSession(StoreError):
    """One stored session cannot be read. The others can."""


class EditConflict(UserError):
    """Someone else changed the same thing first."""


class AccessDenied(UserError):
    """The viewer may not see or do this."""


class TooLittleData(UserError):
    """An analysis would mean nothing on these sessions. Its message stands in for the result."""
