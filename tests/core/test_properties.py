"""What must hold for any table, and the agreement of all solvers."""

import numpy as np
import pandas as pd
import pytest
from helpers import aligned, factor_table, fit
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from pcacore.core import blocks, solvers
from pcacore.core.blocks import Matrix
from pcacore.core.centred import CentredTable
from pcacore.core.count import parallel_analysis
from pcacore.core.diagnostics import checks
from pcacore.core.moments import scale_for
from pcacore.support.errors import VerificationError
from pcacore.support.matrix_file import MatrixWriter

tables = st.builds(factor_table, st.integers(4, 30), st.integers(2, 12), st.integers(0, 10**6))
scalings = st.sampled_from(["center", "autoscale", "pareto"])
quick = settings(max_examples=20)


def parts(table, scaling, **more):
    lead = fit(table, scaling=scaling, **({"components": 2} | more))
    return lead.model.eigenvalues, lead.model.eigenvectors, lead.samples.scores.read()


def close(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        assert_allclose(ours, theirs, rtol=0, atol=1e-7 * np.abs(theirs).max())


@quick
@given(tables, scalings, st.randoms())
def test_row_order_changes_nothing_not_even_a_sign(table, scaling, random):
    order = random.sample(range(len(table)), len(table))
    values, vectors, scores = parts(table, scaling)
    close(parts(table.iloc[order], scaling), (values, vectors, scores[order]))


@quick
@given(tables, scalings, st.randoms())
def test_column_order_only_reorders_the_eigenvectors(table, scaling, random):
    order = random.sample(range(table.shape[1]), table.shape[1])
    values, vectors, _ = parts(table, scaling)
    moved = parts(table.iloc[:, order], scaling)
    close((moved[0], aligned(moved[1], vectors[order])), (values, vectors[order]))


@quick
@given(tables, scalings, st.floats(-1e4, 1e4))
def test_shifts_change_nothing(table, scaling, shift):
    close(parts(table + shift * np.arange(1, table.shape[1] + 1), scaling), parts(table, scaling))


@quick
@given(tables, st.randoms())
def test_units_change_nothing_under_autoscaling(table, random):
    close(parts(table * [10.0 ** random.randint(-9, 12) for _ in table], "autoscale"), parts(table, "autoscale"))


@quick
@given(tables, scalings)
def test_all_components_rebuild_the_table(table, scaling):
    lead = fit(table, scaling=scaling, components="100%")
    rebuilt = lead.samples.scores.read() @ lead.model.eigenvectors.T * lead.model.scale + lead.model.mean
    assert_allclose(rebuilt, table, rtol=0, atol=1e-9 * table.abs().max().max())


@quick
@given(tables)
def test_scikit_learn_agrees(table):
    values, vectors, _ = parts(table, "center")
    theirs = PCA(svd_solver="full").fit(table.to_numpy())
    first = theirs.components_[:2].T
    close((values, aligned(vectors, first)), (theirs.explained_variance_[: len(values)], first))


decimal = st.builds(lambda count, places: count / 10**places, st.integers(-(2**31), 2**31), st.integers(0, 6))
edges = st.sampled_from([np.nan, (2**31 - 1) / 1e8, -(2**31) / 1e8, 1.5])


@given(st.lists(st.lists(decimal | edges | st.floats(), min_size=1, max_size=3), min_size=1, max_size=4))
def test_every_number_comes_back_from_the_disk_exactly(tmp_path_factory, blocks):
    writer = MatrixWriter(tmp_path_factory.mktemp("matrix"), "values", 1)
    for block in blocks:
        writer.append(np.array(block)[:, None])
    assert np.array_equal(writer.finish().read()[:, 0], np.concatenate(blocks), equal_nan=True)


@pytest.mark.parametrize(("last", "bytes_each"), [(np.nan, 4), (20.125, 4), (1 / 3, 8), (1e9, 8), (214.7483647, 8)])
def test_decimals_take_half_the_room_until_a_value_does_not_fit(tmp_path, last, bytes_each):
    writer, values = MatrixWriter(tmp_path, "values", 2), np.array([[12.5, np.nan], [-0.07, last]])
    for row in values:
        writer.append(row[None])
    assert np.array_equal(writer.finish().read(), values, equal_nan=True)
    assert [path.stat().st_size for path in tmp_path.iterdir()] == [4 * bytes_each]


@given(st.integers(1, 60), st.integers(1, 9), st.randoms())
def test_a_matrix_on_disk_reads_like_an_array(tmp_path_factory, n, p, random):
    values = np.arange(float(n * p)).reshape(n, p)
    writer = MatrixWriter(tmp_path_factory.mktemp("matrix"), "values", p)
    writer.append(values)
    rows, columns = (np.array(random.sample(range(size), random.randint(1, size))) for size in (n, p))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_CELLS", 12)
        patch.setattr(blocks, "FEWEST_BLOCK_ROWS", 1)
        view = writer.finish().with_rows(np.sort(rows)).with_columns(columns)
        assert np.array_equal(np.vstack(list(view.map(lambda block, _: block))), values[np.sort(rows)][:, columns])
        assert np.array_equal(writer.finish().take(rows), values[rows])


@pytest.mark.parametrize("solver", ["cross_products", "gram", "krylov", "krylov to the end"])
@pytest.mark.parametrize("shape", [(700, 260), (260, 1100)])
@pytest.mark.parametrize(("factors", "offset"), [(12, 0), (12, 1e9), (0, 0)], ids=["factors", "offset", "flat"])
@pytest.mark.parametrize("scaling", ["center", "autoscale"])
def test_all_solvers_agree(monkeypatch, solver, shape, factors, offset, scaling):
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 40_000)
    monkeypatch.setattr("pcacore.core.centred.PANEL_CELLS", 70_000)
    if solver == "krylov to the end":
        monkeypatch.setattr("pcacore.core.sizes.DIRECT_SIDE", 0)
    values = factor_table(*shape, factors=factors).to_numpy()
    table = CentredTable.of(Matrix.of(values * (1e-3 if offset else 1) + offset))
    scale = scale_for(scaling, table.sd)
    exact, ours = (solvers.solve(table, scale, lambda _: 10, name) for name in ("svd", solver.split()[0]))
    assert ours.solver == solver.split()[0] or solver == "krylov"
    assert_allclose(ours.eigenvalues[:10], exact.eigenvalues[:10], rtol=1e-8)
    assert_allclose(ours.vectors, exact.vectors, rtol=0, atol=1e-5)


def test_a_column_near_1e9_keeps_its_digits():
    steps = np.round(factor_table(40, 3).to_numpy() * 8)
    exact = parts(steps * 2.0**-14, "center")[0]
    assert_allclose(parts(steps * 2.0**-14 + 1e9, "center")[0], exact, rtol=1e-7)


@pytest.mark.parametrize(
    ("shape", "solver"), [((30_000, 40), "cross_products"), ((60, 20_000), "gram"), ((1100, 1200), "krylov")]
)
def test_large_tables_choose_their_solver_and_find_their_factors(shape, solver):
    table = factor_table(*shape, factors=12 if solver == "krylov" else 3)
    table.iloc[17, 5] *= 1000
    results = fit(table, components="auto")
    z = ((table - table.mean()) / table.std()).to_numpy()
    exact = np.linalg.eigvalsh(z.T @ z if shape[0] > shape[1] else z @ z.T)[::-1] / (shape[0] - 1)
    assert (results.solution.solver, results.model.k) == (solver, 12 if solver == "krylov" else 3)
    assert_allclose(results.model.eigenvalues[:10], exact[:10], rtol=1e-8)
    assert results.samples.status[17] == 2


@pytest.mark.parametrize("shape", [(1100, 50), (5000, 11), (60, 900), (240, 240)])
def test_wishart_thresholds_are_within_a_percent_of_permutation(shape):
    rng = np.random.default_rng(0)
    z = rng.normal(size=shape)
    z = (z - z.mean(axis=0)) / z.std(axis=0, ddof=1)
    permuted = np.vstack([parallel_analysis.permuted_eigenvalues(z, rng)[:, :10] for _ in range(3)])
    drawn = np.vstack([parallel_analysis.wishart_eigenvalues(*shape, 10, rng) for _ in range(3)])
    assert_allclose(np.quantile(drawn, 0.95, axis=0), np.quantile(permuted, 0.95, axis=0), rtol=0.01)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda values, vectors: (values * 1.00001, vectors),
        lambda values, vectors: (values, np.roll(vectors, 1, axis=0)),
    ],
)
def test_a_wrong_decomposition_fails_the_checks(monkeypatch, spoil):
    def solve(*arguments):
        right = solvers.solve(*arguments)
        return solvers.Eigendecomposition(*spoil(right.eigenvalues, right.vectors), right.solver)

    monkeypatch.setattr("pcacore.core.decomposition.solve", solve)
    with pytest.raises(VerificationError, match="nothing is published"):
        fit(factor_table(20, 4))


def test_a_check_that_is_not_a_number_fails():
    assert not checks.worst([checks.Check("trace", 0.0, 1), checks.Check("trace", float("nan"), 1)])[0].passed


def test_a_faint_variable_beside_a_huge_one_keeps_its_true_loading():
    table = factor_table(20, 4) * [1e-11, 1e-11, 1e10, 1e10]
    lead = fit(table, scaling="center")
    expected = table.corrwith(pd.Series(lead.samples.scores.read()[:, 0], table.index)) ** 2
    assert_allclose(lead.model.communalities(1), expected, rtol=1e-9)
