"""Whether the samples stand in rows or in columns. One sign asks; rows and columns must agree to decide."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pcacore.ingest import vocabulary as words
from pcacore.ingest.layout.header import are_units
from pcacore.ingest.layout.region import Layout
from pcacore.ingest.questions import Question, reading
from pcacore.ingest.sequences import is_monotonic, is_whole
from pcacore.ingest.spectra.axis import FEWEST_POINTS, is_axis
from pcacore.ingest.vocabulary import says
from pcacore.support.i18n import _

MOST_COLUMNS, MOST_ROWS = 200, 500  # that are looked at
MOST_ANNOTATION_ROWS = 30
_REPLICATE = re.compile(r"(.+?)[ _.-]+(?:rep|r)?(\d+|[a-z])", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D+?)[ _.-]*((?!(?:19|20)\d\d)\d+)")


def samples_in_columns(layout: Layout) -> bool:
    """Stops with a question where the signs are too few to decide."""
    if layout.annotations:  # the file has declared what its columns are
        return False
    signs = _Signs(layout)
    if signs.are_decisive():
        return True
    of_rows = next(signs.of_variables_in_rows(), "")
    of_columns = next(signs.of_samples_in_columns(), "")
    if of_rows and of_columns:
        return True
    seen = of_rows or of_columns or signs.of_the_values()
    if seen:
        raise Question(
            _("The samples may stand in rows or in columns: {seen}.", seen=seen),
            reading(_("If each column is a sample"), samples_in="columns"),
            reading(_("If each row is a sample"), samples_in="rows"),
        )
    return False


class _Signs:
    """What in an upright table speaks for samples in columns."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.body = layout.body
        self.lead = self.body.first_filled
        measured = self.body.mostly_numeric
        self.corner = layout.names[self.lead]
        self.is_named = not measured[self.lead]
        columns = [int(index) for index in np.flatnonzero(measured)[:MOST_COLUMNS] if index != self.lead]
        self.columns = np.array([index for index in columns if not describes_features(layout.names[index])], dtype=int)
        self.headings = [layout.names[index] for index in self.columns if layout.names[index]]
        values = self.body.numbers[:MOST_ROWS, self.columns]
        self.values = np.nan_to_num(values[~np.isnan(values).all(axis=1)], posinf=0, neginf=0)

    def are_decisive(self) -> bool:
        labelled = any(says(corner, words.LABEL_ROW) for corner in self._label_rows)
        are_files = sum(bool(words.RAW_FILE.match(name)) for name in self.headings) > max(1, len(self.headings) / 2)
        if (labelled and self._on_one_scale) or are_files or self._mostly(words.NUMBERED_SAMPLE):
            return True
        steps = self._axis_steps
        if steps is not None and says(self.corner, words.AXIS):
            return bool(steps.max() < 20 * np.median(steps) or len(steps) >= 49)
        return self.corner.lower() in ("", "x") and self._are_curves

    def of_variables_in_rows(self) -> Iterator[str]:
        names = self.body.column(self.lead).head(MOST_ROWS).to_list()
        headed_so = says(self.corner, words.VARIABLE) and (self._on_one_scale or not says(self.corner, words.EITHER))
        if headed_so and (self.is_named or is_whole(self.body.numbers[:, self.lead])):
            yield _("the first column is headed “{name}”", name=self.corner)
        if self.is_named and sum(bool(words.FEATURE.match(name)) for name in names) > 0.6 * len(names):
            yield _("the rows are named like the features of an omics table")
        masses = [name for name in self.layout.names[:MOST_COLUMNS] if says(name, words.MASS_OR_TIME)]
        if masses and len(self.columns) > 2 and (self._on_one_scale or self._are_alike):
            yield _("the column “{name}” describes features", name=masses[0])
        if self._label_rows and self._has_empty_corner():
            yield _("a row of labels stands among the headings")

    def of_samples_in_columns(self) -> Iterator[str]:
        if self._are_headed_like_samples():
            yield _("the columns are headed like samples, such as “{name}”", name=self.headings[-1])
        if self._label_rows:
            yield _("a row of labels stands among the headings")

    def of_the_values(self) -> str:
        if self._are_curves and not says(self.corner, words.AXIS):
            return _("each column is a smooth curve along the first one")
        are_times = any(re.search(r"(?<!\d)(19|20)\d\d(?!\d)|^\d+$", name) for name in self.headings)
        are_variables = says(self.corner, words.SAMPLE) or are_times or self._stems_name_variables
        if self.is_named and len(self.headings) >= 4 and not are_variables and self._are_profiles():
            return _("the columns are much alike, and the rows differ by orders of magnitude")
        return ""

    def _has_empty_corner(self) -> bool:
        """A second column of text that is blank beside the rows of labels describes the other rows."""
        others = self.body.crop(columns=~self.body.mostly_numeric & (np.arange(len(self.body.columns)) > self.lead))
        return bool((~others.filled[0] & (others.filled.mean(axis=0) > 0.5)).any())

    @cached_property
    def _are_alike(self) -> bool:
        """Features differ far more from each other than samples do, so the columns of such a table rise together."""
        ranks = self.values.argsort(axis=0).argsort(axis=0)
        return bool(ranks.size and ranks.mean(axis=1).var() > 0.7 * ranks.var())

    def _are_profiles(self) -> bool:
        if len(self.values) < 2 * len(self.columns) or not (self._on_one_scale and self._are_alike):
            return False
        low, high = np.quantile(np.abs(self.values).mean(axis=1), [0.1, 0.9])
        return bool(high > 10 * low > 0)

    @cached_property
    def _stems(self) -> Counter[str]:
        """Headings without their replicate's number or letter, where several share one."""
        found = (_REPLICATE.fullmatch(name) or _NUMBERED.match(name) for name in self.headings)
        stems = Counter(match[1] for match in found if match and not re.fullmatch(r"(19|20)\d\d", match[2]))
        if max(stems.values(), default=0) < 2:  # as in P01_a, P02_a
            stems = Counter(match[1] for match in map(_NUMBERED.match, self.headings) if match)
        return Counter({stem: count for stem, count in stems.items() if count > 1})

    @property
    def _stems_name_variables(self) -> bool:
        return bool(self._stems) and all(says(stem, words.NUMBERED_VARIABLE) for stem in self._stems)

    def _mostly(self, pattern: re.Pattern[str]) -> bool:
        return sum(says(name, pattern) for name in self.headings) > max(1, 0.6 * len(self.headings))

    @cached_property
    def _on_one_scale(self) -> bool:
        """As the samples of one study are. Variables mostly differ in size."""
        if not self.values.size:
            return False
        small, large = np.quantile(np.abs(self.values).mean(axis=0), [0.1, 0.9])
        return bool(large < 5 * small)

    def _are_headed_like_samples(self) -> bool:
        """As replicates of a few treatments, such as dry_1 to wet_3, or as one numbered series of like profiles."""
        if self.is_named and self._mostly(words.MAYBE_SAMPLE) and not says(self.corner, words.IDENTIFIER):
            return True
        stems = self._stems
        are_ratings = is_whole(self.values) and np.abs(self.values).max(initial=0) <= 10
        if stems.total() < max(4, 0.8 * len(self.headings)) or are_ratings or not self._on_one_scale:
            return False
        if len(stems) > 1 and any(says(stem, words.TREATMENT) for stem in stems):
            return True
        if self._stems_name_variables:
            return False
        if says(self.corner, words.SAMPLE):
            return self.is_named and len(stems) > 1 and self._are_profiles()
        return self._are_alike and (self.is_named or len(stems) > 1)

    @cached_property
    def _label_rows(self) -> list[str]:
        """The first cells of rows near the top that give a few labels, one to each column."""
        grid, layout, corners = self.layout.grid, self.layout, []
        top = grid.crop(slice(max(0, layout.top - 5), layout.start + MOST_ANNOTATION_ROWS))
        cells = top.crop(columns=self.columns)
        for row in map(int, np.flatnonzero(cells.filled.sum(axis=1) >= max(3, 0.9 * len(self.columns)))):
            corner = str(top.strings(row, slice(self.lead, self.lead + 1))[0])
            called_so = says(corner, words.LABEL_ROW) and top.rows[row] + 1 != layout.header_row
            if not called_so and cells.wordy[row].mean() < 0.9:
                continue
            labels = cells.row(row)
            # Below measurements, a row of words is a sample that was not measured.
            above = cells.numbers[:row][top.rows[:row] >= grid.rows[layout.start]]
            if not called_so and not is_whole(np.nan_to_num(above)):
                break
            if top.row(row).count(corner) > 1 and corner:  # the header of a table that is folded into blocks
                continue
            if not 2 - called_so <= len(set(labels)) <= (len(labels) + 1) / 2 or are_units(labels, corner):
                continue
            is_sample = not called_so and layout.name_style.fits(top.crop(slice(row, row + 1)))[0]
            if not is_sample and (corner or self._on_one_scale) and not all(map(words.DIRECTION.match, labels)):
                corners.append(corner)
        return corners

    @cached_property
    def _axis_steps(self) -> np.ndarray | None:
        axis = self.body.numbers[:, self.lead]
        axis = axis[~np.isnan(axis)]
        is_ordered = not self.is_named and len(axis) >= FEWEST_POINTS and is_monotonic(axis)
        return np.abs(np.diff(axis)) if is_ordered else None

    @cached_property
    def _are_curves(self) -> bool:
        """Smooth, along an even axis. So are readings in time, but there the rows are the samples."""
        steps = self._axis_steps
        if steps is None or len(steps) < 49 or steps.max() > 3 * steps.min() or not len(self.columns):
            return False
        rows = self.body.numbers[~np.isnan(self.body.numbers[:, self.lead])]
        axis = rows[:, self.lead]
        curves = np.nan_to_num(rows[:, self.columns])
        if says(self.corner, words.TIME) or says(self.corner, words.IDENTIFIER) or axis.max() > 1e5:
            return False
        smooth = np.diff(curves, axis=0).std(axis=0) < 0.3 * curves.std(axis=0)
        return is_axis(axis) and bool(smooth.mean() > 0.8)


def describes_features(heading: str) -> bool:
    """Whether, above numbers, the heading names something known of each feature, and so no sample."""
    return says(heading, words.MASS_OR_TIME) or says(heading, words.ANNOTATION)
