"""`pcacore.PCA` against scikit-learn's, and against the workflow's numbers."""

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, factor_table
from numpy.testing import assert_allclose
from sklearn import decomposition
from sklearn.utils.estimator_checks import check_estimator, check_transformer_get_feature_names_out_pandas

import pcacore
from pcacore import PCA

WINE = pd.read_csv(DATA / "wine.csv", index_col=0).select_dtypes("number")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [PCA(), PCA(2, scaling="pareto", whiten=True), PCA("auto"), PCA("cv"), PCA(0.9)])
def test_it_is_a_scikit_learn_estimator(estimator):
    check_estimator(estimator)
    check_transformer_get_feature_names_out_pandas("PCA", estimator)


@pytest.mark.parametrize("shape", [(60, 8), (20, 50), (30_000, 40), (400, 3000)])
@pytest.mark.parametrize("options", [{"n_components": 3}, {"n_components": 0.9, "whiten": True}])
def test_it_gives_what_scikit_learn_gives(shape, options):
    table = factor_table(*shape).to_numpy(copy=True)
    table[:, 1] = 7
    ours, theirs = PCA(**options).fit(table), decomposition.PCA(svd_solver="full", **options).fit(table)
    for name in ("components_", "explained_variance_", "explained_variance_ratio_", "singular_values_", "mean_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-6, atol=1e-6)
    scores = theirs.transform(table[:9])
    assert_allclose(ours.transform(table[:9]), scores, atol=1e-4)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-4)
    theirs.set_params(whiten=False)  # which would change its likelihood
    assert_allclose(ours.score_samples(table[:9]), theirs.score_samples(table[:9]), rtol=1e-6)


@pytest.mark.parametrize("rule", ["auto", "kaiser", "cv"])
@pytest.mark.parametrize("scaling", ["center", "autoscale", "pareto"])
def test_it_gives_what_the_workflow_gives(rule, scaling):
    expected = pcacore.analyze(WINE, scaling=scaling, components=rule, columns={"variables": list(WINE)})
    fitted = PCA(rule, scaling=scaling).set_output(transform="pandas").fit(WINE)
    scores = fitted.transform(WINE)
    assert fitted.n_components_ == expected.components and scores.index.equals(WINE.index)
    assert_allclose(scores, expected.scores[scores.columns], atol=1e-9)
    assert_allclose(np.c_[fitted.t2(WINE), fitted.q(WINE)], expected.scores[["T2", "Q"]], atol=1e-9)


@pytest.mark.parametrize("options", [{"n_components": 99}, {"n_components": 1.5}, {"scaling": "unit"}])
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        PCA(**options).fit(WINE)
