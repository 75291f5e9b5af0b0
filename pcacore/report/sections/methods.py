"""Methods: a paragraph to paste into a paper, and what other software calls each table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcacore import __version__
from pcacore.core.count.cross_validation import FOLDS
from pcacore.core.count.parallel_analysis import DRAWS
from pcacore.core.diagnostics.permanova import PERMUTATIONS
from pcacore.core.limits.formulas import FEWEST_FOR_HELD_OUT_T2, OUTLIER_ALPHA
from pcacore.core.ranking import RESAMPLES, Ranking
from pcacore.core.robust import mcd
from pcacore.core.rotation import PROMAX_POWER
from pcacore.eigen.results import Analysis, Fit, Monitoring, TableFit
from pcacore.ingest.findings import Averaged, AxesAligned, SheetJoined
from pcacore.preprocess.findings import DroppedSamples, DroppedVariables, FilledCells
from pcacore.report.blocks import Block, Column, Table, Text
from pcacore.report.sections.context import Context
from pcacore.report.sections.ranking import composite_formula, formula_terms
from pcacore.support.i18n import _, listing, n_, paragraph
from pcacore.wording import findings, numbers, reading, terms


def of_monitoring(context: Context[Monitoring]) -> Iterator[Block]:
    """The section for a monitoring run."""
    yield from _paragraph(_monitoring(context.results))


def _paragraph(sentences: Iterator[str]) -> Iterator[Block]:
    yield Text(_("This paragraph describes what was done, and may be pasted into a paper."), "guide")
    yield Text(paragraph(sentences))


def of_fit(context: Context[Fit]) -> Iterator[Block]:
    """The section for a fit."""
    guide, text = _paragraph(_fitting(context.results))
    yield replace(guide, only_in="html")
    yield replace(text, chapter="methods")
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
    yield Table(_("What other software calls each table"), columns, is_detail=True)


def _fitting(results: Fit) -> Iterator[str]:
    model, solution, settings = results.model, results.solution, results.settings
    yield _(
        "Principal component analysis of {n:,} samples and {p:,} variables was carried out with pcacore "
        "{version}, by {solver}.",
        n=results.n,
        p=len(results.variables),
        version=__version__,
        solver=terms.solver(solution.solver),
    )
    yield from _choice(results)
    count = results.prepared.excluded_outliers
    if count:
        yield n_(
            "One outlier was excluded, and the model refitted.",
            "{n} outliers were excluded, and the model refitted.",
            count,
        )
    yield from _filters(results, "max_missing", "max_qc_rsd")
    for finding in results.findings:
        if isinstance(finding, DroppedSamples):
            yield n_("One incomplete sample was dropped.", "{n} incomplete samples were dropped.", finding.count)
        elif isinstance(finding, DroppedVariables):
            yield n_("One incomplete variable was dropped.", "{n} incomplete variables were dropped.", finding.count)
        elif isinstance(finding, FilledCells):
            yield findings.describe(finding)
    steps = model.transforms.steps
    if steps:
        yield _("Each sample was transformed by {steps}.", steps=listing([terms.transform(step) for step in steps]))
    yield from _filters(results, "top_variance")
    scaled = {
        "center": _("Variables were mean-centred, so the covariance matrix was decomposed (divisor n - 1)."),
        "autoscale": _("Variables were centred and scaled to unit variance, so the correlation matrix was decomposed."),
        "pareto": _(
            "Variables were centred and divided by the square root of their standard deviation (divisor n - 1)."
        ),
    }[model.scaling]
    kind = results.dataset.matrix_kind
    if kind:
        yield _("The input was their {kind}.", kind=terms.matrix(kind))
    if kind != "correlation":
        yield scaled
    adequacy = results.adequacy
    if adequacy and adequacy.kmo is not None:
        yield _(
            "The KMO measure was {kmo:.3f}, and Bartlett's test gave χ²({df}) = {chi2:.1f}, p {p}.",
            kmo=adequacy.kmo,
            df=adequacy.df,
            chi2=adequacy.chi2,
            p=numbers.p_value(adequacy.p),
        )
    share = numbers.percent(model.retained_percent)
    rule = _("prior choice") if isinstance(settings.rule, int) else terms.rule(settings.rule)
    if results.rule_keeps_none:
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
    if settings.rule == "auto" and results.scree:
        draws = _("permutations of each column") if results.scree.is_permuted else _("Wishart draws")
        yield _(
            "The thresholds were the 95th percentiles of {count} {draws} (seed {seed}).",
            count=DRAWS,
            draws=draws,
            seed=settings.seed,
        )
    if isinstance(results, TableFit):
        yield from _validation(results)
    if model.rotation:
        method = model.rotation.method
        yield _(
            "The retained loadings were rotated by {method}{parameter} with Kaiser normalisation.",
            method=terms.rotation(method),
            parameter={"oblimin": " (γ = 0)", "promax": f" (κ = {PROMAX_POWER})"}.get(method, ""),
        )
    if model.limits.t2 and model.limits.q:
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
    if isinstance(results, TableFit) and results.ranking:
        yield from _ranking(results, results.ranking)


def _ranking(results: TableFit, ranking: Ranking) -> Iterator[str]:
    lower = [results.variables[index] for index in np.flatnonzero(ranking.directions < 0)]
    if lower:
        yield _(
            "Lower values of {names} are better, so each component was turned until its loadings, with theirs "
            "reversed, had a positive sum.",
            names=listing(lower, most=len(lower)),
        )
    else:
        yield _(
            "Higher values are better throughout, so each component was turned until its loadings had a positive sum."
        )
    yield _("The composite score was {formula}.", formula=composite_formula(results, ranking).text)
    yield formula_terms(results)
    yield _(
        "The 95% ranges of the ranks came from {count} bootstrap resamples (seed {seed}).",
        count=RESAMPLES,
        seed=results.settings.seed,
    )
    if results.ranks_within:
        yield _(
            "One model was fitted to all samples, so that scores compare across {by}; they were also ranked within it.",
            by=results.ranks_within.by,
        )


def _choice(results: Analysis) -> Iterator[str]:
    """How the samples that were read became those that are analysed."""
    for joined in results.found(SheetJoined):
        yield _("Descriptions of the samples were joined by name from {file}.", file=joined.file)
    yield from map(findings.describe, results.found(AxesAligned))
    if results.settings.select:
        yield _("Only samples with {rule} were selected.", rule=reading.match(results.settings.select))
    for aside in results.set_aside:
        if aside.code in reading.EXCLUDED and "reasons" in aside.values:
            yield n_("One sample was excluded beforehand.", "{n} samples were excluded beforehand.", aside.count)
        elif aside.values.get("setting") == "exclude_where":
            yield n_(
                "One sample was excluded by a rule ({reason}).",
                "{n} samples were excluded by a rule ({reason}).",
                aside.count,
                reason=aside.values["reason"],
            )
    yield from map(findings.describe, results.found(Averaged))


def _filters(results: Analysis, *codes: str) -> Iterator[str]:
    for aside in results.set_aside:
        if aside.code in codes:
            yield n_(
                "One variable was filtered out ({reason}).",
                "{n} variables were filtered out ({reason}).",
                aside.count,
                reason=reading.reason(aside, ""),
            )


def _validation(results: TableFit) -> Iterator[str]:
    if results.model.k <= len(results.q2) and np.isfinite(results.q2[results.model.k - 1]):
        how = _("approximated from the leverages")
        if not results.is_q2_approximate:
            how = _("by cell-wise cross-validation in {count} folds", count=min(FOLDS, results.n))
        yield _("The Q² of the retained components, {how}, was {q2:.3f}.", how=how, q2=results.q2[results.model.k - 1])
    if results.permanova:
        yield _(
            "Groups were compared by PERMANOVA on Euclidean distances in the scaled table, one grouping at a time, "
            "with {count} permutations (seed {seed}).",
            count=PERMUTATIONS,
            seed=results.settings.seed,
        )


def _monitoring(results: Monitoring) -> Iterator[str]:
    model = results.model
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
    yield from _choice(results)
    yield _(
        "A sample is extreme beyond the model's limits for new samples at α = {alpha} for {distances}, "
        "and an outlier beyond those at {outlier_alpha}.",
        distances=terms.limits(model.new_limits),
        outlier_alpha=OUTLIER_ALPHA,
        alpha=model.alpha,
    )
    methods = model.limit_methods
    if methods:
        used = methods | ({"t2": "f"} if model.n < FEWEST_FOR_HELD_OUT_T2 else {})
        for name, limit in vars(model.new_limits).items():
            if limit:
                yield _(
                    "The {distance} limit came from {method}.",
                    distance=terms.statistic(name),
                    method=terms.limit_method(used[name]),
                )
