"""The errors that the command line prints without a traceback."""


class UserError(Exception):
    """Bad input or usage. The command line prints the message as one line and exits with 2."""


class StageCrashed(RuntimeError):
    """A stage's own process died of a bug or a signal. Whatever it printed says why."""


def first_line(error: BaseException) -> str:
    """The gist of a library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(". ") if lines else type(error).__name__
