"""The account of rows: each row of the input ends in exactly one class."""

from dataclasses import asdict

import numpy as np

from pcacore.ingest.dataset import Dataset
from pcacore.preprocess.selection import Selection
from pcacore.support.errors import VerificationError
from pcacore.support.i18n import _

CLASSES = ("analysed", "header", "blank", "set_aside", "not_selected", "excluded", "incomplete", "averaged")


def account_of_rows(dataset: Dataset, selection: Selection) -> dict[str, int]:
    """The total, then each class. Every count is taken where it arises, and none as the remainder."""
    analysed = selection.values.n
    if dataset.rows_per_sample is not None:
        analysed = dataset.rows_of(selection.in_dataset(np.arange(analysed)))
    counts = asdict(dataset.rows) | {"analysed": analysed}
    account = {name: counts.get(name, 0) + selection.dropped_counts.get(name, 0) for name in CLASSES}
    if sum(account.values()) != dataset.rows.total:
        raise VerificationError(
            _(
                "The input has {total:,} rows, but {found:,} are accounted for, so nothing is published. "
                "This is a fault of pcacore's. Saving the table again as plain CSV may avoid it.",
                total=dataset.rows.total,
                found=sum(account.values()),
            )
        )
    return {"total": dataset.rows.total} | account


def account_of_variables(dataset: Dataset, selection: Selection) -> dict[str, int]:
    """Those read, the change that each step makes to their number, and those analysed."""
    return {"read": dataset.values.p, **selection.variable_changes, "analysed": selection.values.p}
