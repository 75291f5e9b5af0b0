"""Rows that arithmetic alone shows to be summaries, whatever they are called."""

import numpy as np

from pcacore.core.arrays import Floats, Ints, ratio
from pcacore.core.blocks import Matrix
from pcacore.core.moments import Moments
from pcacore.ingest.sequences import chance_of_agreeing, rounding

MOST_SEARCHED_ROWS = 1500
# A match must be this unlikely by chance, as a power of ten.
UNLIKELY = -4


def find_unnamed(values: Matrix, named: Ints, proven: Ints) -> Ints:
    """The rows that are sums or means of their neighbours."""
    found = _block_sums(values.read(), named) if values.n <= MOST_SEARCHED_ROWS else proven[:0]
    left_out = np.union1d(found, proven)
    if not len(left_out):
        return _at_either_end(values)
    rest = np.delete(np.arange(values.n), left_out)
    return np.union1d(found, rest[_at_either_end(values.with_rows(rest))])


def _block_sums(values: Floats, named: Ints) -> Ints:
    """Rows that equal the sum of the rows just above or below them or, at the table's end, of any run of rows."""
    values, n = np.nan_to_num(values), len(values)
    if n < 5:
        return named[:0]
    half = rounding(values)
    spread = values.std(axis=0)
    threshold = UNLIKELY - 2 * np.log10(n)
    if chance_of_agreeing(half, spread).sum() >= threshold:
        return named[:0]
    key = int(np.argmax(ratio(spread, half)))
    running = np.cumsum([0, *values[:, key]])
    covered = np.isin(np.arange(n), named)
    found = []

    def sums_one_of(row: int, starts: Ints, stops: Ints) -> bool:
        slack = half[key] * (1 + np.sqrt(stops - starts))
        near = (stops - starts >= 2) & (np.abs(running[stops] - running[starts] - values[row, key]) <= slack)
        for start, stop in zip(starts[near][:20], stops[near][:20], strict=True):
            block = values[start:stop]
            error = np.abs(block.sum(axis=0) - values[row])
            # A row that merely repeats its neighbour, beside rows of zeros, is no total.
            scatter = np.minimum(spread, np.abs(block).sum(axis=0) - np.abs(block).max(axis=0))
            agrees = (error <= half * (1 + np.sqrt(len(block))) + 1e-12 * np.abs(values[row])).all()
            if agrees and chance_of_agreeing(half + error, scatter).sum() < threshold:
                found.append(row)
                covered[start:stop] = covered[row] = True
                return True
        return False

    end = n - 1
    while end > n / 2 and sums_one_of(end, *_runs_that_reach(running[: end + 1], values[end, key], half[key])):
        end -= 1
    for row in range(end + 1):
        before, after = np.arange(row - 1, -1, -1), np.arange(row + 2, n + 1)
        if not sums_one_of(row, before, np.full(len(before), row)):
            sums_one_of(row, np.full(len(after), row + 1), after)
    # In a dilution series the third standard is the sum of the first two. Real subtotals account for the whole table.
    return (
        np.sort(found) if covered.mean() > 0.9 and 0 < len(found) <= n / 2 else np.intersect1d(found, named).astype(int)
    )


def _runs_that_reach(running: Floats, total: float, half: float) -> tuple[Ints, Ints]:
    """From each start, the run whose sum comes nearest to the total."""
    order = np.argsort(running, kind="stable")
    after = np.searchsorted(running[order], running + total - half * np.sqrt(len(running)))
    starts = np.arange(len(running)).repeat(3)
    stops = order[np.minimum(after[:, None] + np.arange(3), len(order) - 1)].ravel()
    return starts[stops > starts], stops[stops > starts]


def _at_either_end(values: Matrix) -> Ints:
    """The first row or the last few, when they are the sum, the mean or the spread of the rest in every column."""
    n = values.n
    none = np.array([], dtype=int)
    if n < 5:
        return none
    # Only a row that looks the part is worth a pass over a long table.
    rough = Moments.of_block(values.take(np.linspace(1, n - 4, 200).astype(int))) if n > MOST_SEARCHED_ROWS else None
    for rows in (*(np.arange(n - count, n) for count in (3, 2, 1) if n - count >= 4), np.array([0])):
        own = values.take(rows)
        if rough and not _look_like_summaries(own, rough):
            continue
        rest = values.with_rows(np.delete(np.arange(n), rows))
        moments = Moments.of(rest)
        others = rest.read(slice(0, MOST_SEARCHED_ROWS))
        half = rounding(others)
        # The centre point of a designed experiment is a mean too, and so, by chance, is a row of coarse values.
        varied = min(len(np.unique(column)) for column in others.T[:20]) > 5
        targets = [(moments.mean * moments.count, half * np.sqrt(n))]
        targets += [(moments.mean, 0 * half), (moments.sd, 0 * half)] if varied else []
        coarsest = np.maximum(half, 0.005)
        if all(any(_is(row, value, slack, moments.sd, coarsest) for value, slack in targets) for row in own):
            return rows
    return none


def _look_like_summaries(rows: Floats, rough: Moments) -> bool:
    near = [np.abs(rows - statistic) < rough.sd / 3 for statistic in (rough.mean, rough.sd)]
    far = np.abs(rows - rough.mean) > 5 * rough.sd
    known = (~np.isnan(rows) & (rough.sd > 0)).sum(axis=1)
    return bool((np.max([holds.sum(axis=1) for holds in (*near, far)], axis=0) > 0.7 * known).all())


def _is(row: Floats, target: Floats, slack: Floats, spread: Floats, coarsest: Floats) -> bool:
    known = ~np.isnan(row)
    tolerance = np.minimum(rounding(row[None]), coarsest) + slack + 1e-9 * np.abs(row)
    # A sum lies far outside the values, which is evidence in itself.
    reach = np.where(slack > 0, np.maximum(spread, 100 * np.abs(row)), spread)
    agrees = known.sum() >= 2 and (np.abs(row - target) <= tolerance)[known].all()
    return bool(
        agrees
        and chance_of_agreeing(tolerance, reach)[known].sum() < UNLIKELY
        and (not slack.any() or (np.abs(row) > spread)[known].any())
    )
