"""Matches samples to a sheet's rows by name: exactly, or but for an extension or a prefix and suffix that all share."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import polars as pl

from pcacore.core.arrays import Bools, Ints, evenly
from pcacore.ingest import vocabulary

SHARED_BY = 0.8  # of the names, for a prefix or suffix to count as shared
NAMES_TRIED = 12
_ANY_EXTENSION = r"\.\w{1,6}$"
# Where a name may be parted: not between two digits, nor between two letters of one case.
_JOINT = re.compile(
    r"(?<!\d)(?=\d)|(?<=\d)(?!\d)|(?<=[\W_])|(?=[\W_])|(?<=[a-z])(?=[A-Z])|^|$|(?<=[^\0-\x7f])(?=[A-Za-z])|(?<=[A-Za-z])(?=[^\0-\x7f])"
)


@dataclass(frozen=True)
class NameRule:
    """What is taken off the names before they are compared."""

    drops_extensions: bool = False
    prefix: str = ""
    suffix: str = ""
    of_sheet: bool = False  # the prefix and suffix, that is, and not of the samples

    def keys(self, samples: pl.Series, sheet: pl.Series, are_files: bool) -> tuple[pl.Series, pl.Series]:
        """Both kinds of name, as they are compared."""
        if self.drops_extensions:
            samples = samples.str.replace(_ANY_EXTENSION if are_files else vocabulary.EXTENSION, "")
            sheet = sheet.str.replace(vocabulary.EXTENSION, "")
        if self.of_sheet:
            return samples, self._bare(sheet)
        return self._bare(samples), sheet

    def carried_by(self, names: pl.Series) -> pl.Series:
        """Whether each name has the prefix and the suffix."""
        return names.str.starts_with(self.prefix) & names.str.ends_with(self.suffix)

    def _bare(self, names: pl.Series) -> pl.Series:
        if not (self.prefix or self.suffix):
            return names
        return names.str.strip_prefix(self.prefix).str.strip_suffix(self.suffix).zip_with(self.carried_by(names), names)


@dataclass(frozen=True)
class NameMatch:
    """The names on both sides under one rule."""

    rule: NameRule
    samples: pl.Series
    sheet: pl.Series

    @cached_property
    def found(self) -> Bools:
        """Whether each sample has a row."""
        return (self.samples.is_in(self.sheet.implode()) & (self.samples != "")).to_numpy()

    @property
    def rows(self) -> Ints:
        """Each sample's first row; -1 where it has none."""
        first = self.sheet.is_first_distinct()
        rows = self.samples.replace_strict(self.sheet.filter(first), first.arg_true().cast(pl.Int64), default=-1)
        return np.where(self.found, rows.to_numpy(), -1)


def best_match(samples: pl.Series, sheet: pl.Series, are_files: bool, shared_by: float = SHARED_BY) -> NameMatch:
    """Under the plainest rule that finds the most samples."""
    samples, sheet = (names.str.normalize("NFC") for names in (samples, sheet))
    best = NameMatch(NameRule(), samples, sheet)
    for rule in _rules(samples, sheet, are_files, shared_by):
        if best.found.all():
            break
        match = NameMatch(rule, *rule.keys(samples, sheet, are_files))
        if match.found.sum() > best.found.sum():
            best = match
    return best


def _rules(samples: pl.Series, sheet: pl.Series, are_files: bool, shared_by: float) -> Iterator[NameRule]:
    yield NameRule(drops_extensions=True)
    for plain in (NameRule(), NameRule(drops_extensions=True)):
        ours, theirs = plain.keys(samples, sheet, are_files)
        for longer, shorter, of_sheet in ((ours, theirs, False), (theirs, ours, True)):
            longer = longer.filter(longer != "")
            for prefix, suffix in _likely_affixes(longer, set(shorter.head(100_000))):
                rule = replace(plain, prefix=prefix, suffix=suffix, of_sheet=of_sheet)
                if rule.carried_by(longer).sum() >= shared_by * len(longer):
                    yield rule


def _likely_affixes(longer: pl.Series, shorter: set[str]) -> list[tuple[str, str]]:
    """What some of the longer names have around one of the shorter."""
    votes: Counter[tuple[str, str]] = Counter()
    for name in longer.gather(evenly(len(longer), NAMES_TRIED)):
        joints = sorted({joint.start() for joint in _JOINT.finditer(name[:300])})
        votes.update(
            (name[:start], name[stop:]) for start, stop in combinations(joints, 2) if name[start:stop] in shorter
        )
    return [affixes for affixes, _count in votes.most_common(4) if any(affixes)]
