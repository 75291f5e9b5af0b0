"""The errors that users see as a message, never as a traceback."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pcacore.support.i18n import _, in_language, labelled, language


class UserError(Exception):
    """Bad input or settings. The message gives the place, the cause and the remedy."""

    exit_status = 2

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.language = language()


class VerificationError(UserError):
    """Numbers or files are not what they must be."""

    exit_status = 1


@contextmanager
def concerning(place: str) -> Iterator[None]:
    """Put a file's name in front of any message raised inside."""
    try:
        yield
    except UserError as error:
        with in_language(error.language):
            error.args = (labelled(place, str(error)),)
        raise


def suggestion(word: str, choices: Iterable[str], cutoff: float = 0.5) -> str:
    """A question that offers the nearest choice; "" if none is near."""

    def fold(text: str) -> str:
        return re.sub(r"(?<!\d)0+(?=\d)", "", text.casefold())  # S7 is nearer to S07 than to S17

    folded = {fold(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(fold(word), folded, n=1, cutoff=cutoff)
    return _("Did you mean “{name}”?", name=folded[nearest[0]]) if nearest else ""
