"""What the package raises and warns of, besides TypeError and ValueError."""


class Error(RuntimeError):
    """A device is missing, or could not do what it was asked."""


class CompileError(Error):
    """The source has errors. The message is what brcc prints."""


class CompileWarning(UserWarning):
    """The source compiled, with these warnings."""


class CheckWarning(UserWarning):
    """The engine `check` found a mistake in a kernel, or a kernel printed more than a call can."""
