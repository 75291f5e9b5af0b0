"""A model estimates a new sample's gaps from its other values, so an analyte that has vanished would raise no alarm."""

from collections.abc import Set

from pcacore.ingest.dataset import Dataset, present
from pcacore.ingest.questions import Question, reading
from pcacore.settings.schema import Read
from pcacore.support.i18n import _, listing


def ask_about_non_detects(dataset: Dataset, judged: Set[str], read: Read) -> None:
    """Where one became a gap in a judged variable, unless the user has asked for just that."""
    is_chosen = read.below_limit == "missing" and "below_limit" in read.model_fields_set
    if is_chosen or not present(dataset.undetected_gaps, list(judged)):
        return
    counts = zip(dataset.variables, dataset.below_limit, strict=True)
    raise Question(
        _(
            "Values of {names} are below a detection limit. As gaps they would pass for usual values.",
            names=listing([name for name, count in counts if count and name in judged]),
        ),
        reading(_("To take half the limit"), below_limit="half"),
        reading(_("To take zero"), below_limit="zero"),
        reading(_("To judge those samples on their other values alone"), below_limit="missing"),
    )
