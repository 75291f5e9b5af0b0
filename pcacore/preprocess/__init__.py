"""Exclusions, missing values, transforms and constant columns: from a Dataset to a table that can be decomposed."""

from pcacore.preprocess.account import account_of_rows, account_of_variables
from pcacore.preprocess.prepare import prepare, prepare_new
from pcacore.preprocess.selection import Prepared

__all__ = ["Prepared", "account_of_rows", "account_of_variables", "prepare", "prepare_new"]
