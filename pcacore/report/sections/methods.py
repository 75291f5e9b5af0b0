"""Methods: a paragraph to paste into a paper, and what other software calls each table."""

from collections.abc import Iterator

from pcacore import __version__
from pcacore.core.limits.formulas import FEWEST_FOR_HELD_OUT_T2
from pcacore.core.robust import mcd
from pcacore.eigen.results import Results
from pcacore.report.blocks import Block, Column, Table, Text
from pcacore.report.sections.context import Context
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.wording import findings, numbers, terms


def blocks(context: Context) -> Iterator[Block]:
    results = context.results
    yield Text(_("This paragraph describes what was done, and may be pasted into a paper."), "guide")
    yield Text(paragraph(_monitoring(results) if results.is_monitoring else _fitting(results)))
    if results.is_monitoring:
        return
    rows = [
        (_("Eigenvalues"), "latent", "sdev^2", _("Total Variance Explained")),
        (_("Eigenvectors"), "coeff", "rotation", numbers.BLANK),
        (_("Loadings"), "coeff .* sqrt(latent')", "rotation %*% diag(sdev)", _("Component Matrix")),
        (_("Scores"), "score", "x", numbers.BLANK),
        (
            _("Score coefficients"),
            "coeff ./ sqrt(latent')",
            "rotation %*% diag(1/sdev)",
            _("Component Score Coefficient Matrix"),
        ),
        (_("Standardised scores"), "zscore(score)", "scale(x)", "FAC1_1, FAC2_1"),
    ]
    headings = _("Here"), "MATLAB pca", "R prcomp", "SPSS FACTOR"
    columns = [
        Column(h, list(cells), numeric=False) for h, cells in zip(headings, zip(*rows, strict=True), strict=True)
    ]
    yield Table(_("What other software calls each table"), columns)


def _fitting(results: Results) -> Iterator[str]:
    fit, settings, outcome = results.lead, results.settings, results.outcome
    model = fit.model
    yield _(
        "Principal component analysis of {n:,} samples and {p:,} variables was carried out with pcacore "
        "{version}, by {solver}.",
        n=results.n,
        p=len(results.variables),
        version=__version__,
        solver=terms.solver(fit.solver),
    )
    if settings.exclude:
        yield n_("One sample was excluded beforehand.", "{n} samples were excluded beforehand.", len(settings.exclude))
    if count := results.prepared.excluded_outliers:
        yield n_(
            "One outlier was excluded, and the model refitted.",
            "{n} outliers were excluded, and the model refitted.",
            count,
        )
    for finding in results.findings:
        if finding.code == "dropped_samples":
            yield n_(
                "One incomplete sample was dropped.", "{n} incomplete samples were dropped.", finding.values["count"]
            )
        elif finding.code == "dropped_variables":
            yield n_(
                "One incomplete variable was dropped.",
                "{n} incomplete variables were dropped.",
                finding.values["count"],
            )
        elif finding.code == "filled_cells":
            yield findings.describe(finding)
    if steps := model.transforms.steps:
        yield _("Each sample was transformed by {steps}.", steps=listing([terms.transform(step) for step in steps]))
    scaled = {
        "center": _("Variables were mean-centred, so the covariance matrix was decomposed (divisor n - 1)."),
        "autoscale": _("Variables were centred and scaled to unit variance, so the correlation matrix was decomposed."),
        "pareto": _(
            "Variables were centred and divided by the square root of their standard deviation (divisor n - 1)."
        ),
    }[model.scaling]
    if kind := results.dataset.matrix_kind:
        yield _("The input was their {kind}.", kind=terms.matrix(kind))
    if kind != "correlation":
        yield scaled
    if (adequacy := outcome.adequacy) and adequacy.kmo is not None:
        yield _(
            "The KMO measure was {kmo:.3f}, and Bartlett's test gave χ²({df}) = {chi2:.1f}, p {p}.",
            kmo=adequacy.kmo,
            df=adequacy.df,
            chi2=adequacy.chi2,
            p=numbers.p_value(adequacy.p),
        )
    share = numbers.percent(model.percent[: model.k].sum())
    rule = _("prior choice") if isinstance(settings.rule, int) else terms.rule(settings.rule)
    if fit.rules.get(str(settings.rule)) == 0:
        yield _(
            "By {rule}, no component would be retained; the first, with {share} of the variance, is reported.",
            rule=rule,
            share=share,
        )
    else:
        yield n_(
            "By {rule}, one component was retained; it carries {share} of the variance.",
            "By {rule}, {n} components were retained; they carry {share} of the variance.",
            model.k,
            rule=rule,
            share=share,
        )
    if settings.rule == "auto":
        draws = _("permutations of each column") if outcome.noise_is_permuted else _("Wishart draws")
        yield _(
            "The thresholds were the 95th percentiles of 199 {draws} (seed {seed}).", draws=draws, seed=settings.seed
        )
    if fit.rotation is not None:
        yield _("The retained loadings were rotated by varimax with Kaiser normalisation.")
    if fit.samples and fit.samples.limits.t2 and fit.samples.limits.q:
        method = terms.limit_method("box" if settings.limits.q == "auto" else settings.limits.q)
        yield _(
            "Samples were compared with limits at α = {alpha} for Hotelling's T² (beta distribution) and Q ({method}).",
            alpha=model.alpha,
            method=method,
        )
    if results.prepared.screening:
        yield _(
            "Outliers were sought by a forward search from the minimum covariance determinant of {share} of the "
            "samples, at a level of {level} for the whole table.",
            share=numbers.percent(100 * mcd.CORE_SHARE, 0),
            level=mcd.FALSE_ALARMS,
        )
    if outcome.ranking:
        yield _(
            "Samples were ranked by the sum of their scores, weighted by contribution, with bootstrap "
            "ranges for the ranks."
        )


def _monitoring(results: Results) -> Iterator[str]:
    model = results.lead.model
    yield _(
        "Using pcacore {version}, the new samples (n = {n:,}) were projected on the {k}-component model of {fitted:,} "
        "samples and {p:,} {scaling} variables. Nothing was refitted.",
        version=__version__,
        n=results.n,
        fitted=model.n,
        p=len(model.variables),
        scaling=terms.scaling(model.scaling),
        k=model.k,
    )
    yield _(
        "A sample is extreme beyond the model's limits for new samples at α = {alpha} for Hotelling's T² or Q, "
        "and an outlier beyond those at 0.001.",
        alpha=model.alpha,
    )
    if methods := model.limit_methods:
        t2 = "f" if model.n < FEWEST_FOR_HELD_OUT_T2 else methods["t2"]
        yield _(
            "The limits came from {t2} for T², and from {q} for Q.",
            t2=terms.limit_method(t2),
            q=terms.limit_method(methods["q"]),
        )
