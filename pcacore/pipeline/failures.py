"""What a job's exception means to the user."""

import errno
from typing import NamedTuple

from pcacore.support.errors import UserError
from pcacore.support.i18n import Language, _

INTERNAL_ERROR = 3


class StepFailed(Exception):
    """Stops one job. Its message is shown when the run ends."""


class Failure(NamedTuple):
    """Why an analysis stopped."""

    message: str
    exit_status: int
    language: Language | None = None


def failure_of(error: Exception, log: str) -> Failure:
    """The message and the exit status for an exception whose traceback is in the log."""
    if isinstance(error, UserError):
        return Failure(str(error), error.exit_status, error.language)
    if isinstance(error, MemoryError):
        return Failure(_("There is not enough memory. Save the table as CSV, which is read in blocks."), 2)
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
            return Failure(_("The disk is full, so nothing was published. Free some space and run again."), 2)
        return Failure(_("A file cannot be read or written: {cause}.", cause=error), 2)
    message = _("pcacore has a fault of its own here ({error}). The details are in {log}.", error=repr(error), log=log)
    return Failure(message, INTERNAL_ERROR)
