"""Errors that the user can cure. Each message is one line: the cause, then the cure."""


class EqaError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(EqaError, ValueError):
    """An image, question, file or option cannot be used as given."""


class ModelError(EqaError):
    """A model or one of its frozen encoders is missing, damaged or of an unknown format."""


class SetupError(EqaError):
    """The machine lacks something: a package, a renderer or a GPU."""
