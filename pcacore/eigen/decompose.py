"""Decomposes a table under each scaling, and counts the components to retain."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from pcacore.core import ranking
from pcacore.core.arrays import Floats
from pcacore.core.centred import CentredTable, precision_of
from pcacore.core.count import rules
from pcacore.core.count.parallel_analysis import ParallelAnalysis
from pcacore.core.model import Limits, Model
from pcacore.core.moments import scale_for
from pcacore.core.scaling import Scaling
from pcacore.core.solvers import Eigendecomposition, choose_solver, solve
from pcacore.ingest.dataset import Dataset, locate
from pcacore.preprocess import Prepared
from pcacore.settings.schema import Settings

CUMULATIVE = "85%"


class Decomposition:
    def __init__(self, dataset: Dataset, prepared: Prepared, settings: Settings) -> None:
        self.dataset, self.prepared, self.settings = dataset, prepared, settings
        if dataset.matrix_n:
            self.table = CentredTable.of_covariance(prepared.values.read(), dataset.matrix_n)
        else:
            precision = precision_of(dataset.values.with_columns(prepared.selection.columns))
            self.table = replace(CentredTable.of(prepared.values, prepared.moments), precision=precision)
        self.variables = prepared.selection.variable_names(dataset)
        self.noise = ParallelAnalysis(self.table, settings.seed)
        self._spectra: dict[Scaling, Eigendecomposition] = {}

    def spectrum(self, scaling: Scaling) -> Eigendecomposition:
        if scaling not in self._spectra:
            solver = choose_solver(self.table, every_eigenvalue=self.settings.limits.q == "jackson_mudholkar")
            self._spectra[scaling] = solve(
                self.table,
                scale_for(scaling, self.table.sd),
                lambda eigenvalues: self._count(self.settings.rule, scaling, eigenvalues),
                solver,
            )
        return self._spectra[scaling]

    def model(self, scaling: Scaling) -> Model:
        """Without limits, which need the samples' projections."""
        spectrum, scale = self.spectrum(scaling), scale_for(scaling, self.table.sd)
        wanted = self._count(self.settings.rule, scaling, spectrum.eigenvalues)
        model = Model(
            mean=self.table.mean,
            scale=scale,
            variances=(self.table.sd / scale) ** 2,
            eigenvalues=spectrum.eigenvalues,
            eigenvectors=spectrum.vectors,
            k=int(np.clip(wanted, 1, spectrum.vectors.shape[1])),
            scaling=scaling,
            variables=self.variables,
            transforms=self.prepared.transforms,
            n=self.table.n,
            alpha=self.settings.limits.alpha,
            limits=Limits(),
            new_limits=Limits(),
            new_outlier_limits=Limits(),
            cloud=np.empty((0, 2)),
            units={name: self.dataset.notes[name] for name in self.variables if name in self.dataset.notes},
            limit_methods={"t2": self.settings.limits.t2, "q": self.settings.limits.q},
            constants=self.prepared.constants,
            signs=self.prepared.moments.signs,
            has_samples=self.table.values is not None,
        )
        if self.directions is None:
            return model
        return replace(
            model, eigenvectors=model.eigenvectors * ranking.benefit_signs(model.eigenvectors, self.directions)
        )

    def rules(self, scaling: Scaling) -> dict[str, int | None]:
        """What each rule would keep. On a large table, a rule that would cost another fit is left open."""
        rules: dict[str, int | None] = {}
        for rule in ("auto", "kaiser", CUMULATIVE, "cv"):
            source = "autoscale" if rule == "auto" else scaling
            cheap = self.table.is_small or (rule != "cv" and (source in self._spectra or self.table.values is None))
            rules[rule] = None
            if cheap or rule == self.settings.rule:
                spectrum = self.spectrum(source)
                known = np.append(spectrum.eigenvalues, [spectrum.following] if spectrum.following else [])
                kept = self._count(rule, source, known)
                if spectrum.following is None or rule == "cv" or kept < len(known):
                    rules[rule] = min(kept, len(known))
        return rules

    @cached_property
    def directions(self) -> Floats | None:
        """For a ranking: -1 where lower is better, else 1."""
        if self.settings.ranking is None:
            return None
        read = self.dataset.variables
        lower = [
            read[index] for index in locate(self.settings.ranking.lower_is_better, read, "ranking.lower_is_better")
        ]
        return np.where(np.isin(self.variables, lower), -1.0, 1.0)

    @cached_property
    def _cross_validated(self) -> int:
        return rules.cross_validate(self.table, self.settings.seed)

    def _count(self, rule: int | str, scaling: Scaling, eigenvalues: Floats) -> int:
        if isinstance(rule, int):
            return rule
        if rule == "cv":
            return self._cross_validated
        if rule == "auto":
            # On unscaled data one large variable defeats permutation, so every scaling takes the autoscaled count.
            return self.noise.exceeded(
                eigenvalues if scaling == "autoscale" else self.spectrum("autoscale").eigenvalues
            )
        total = float(((self.table.sd / scale_for(scaling, self.table.sd)) ** 2).sum())
        if rule == "kaiser":
            return rules.kaiser(eigenvalues, total, self.table.p)
        return rules.reaching(eigenvalues, total, float(rule.removesuffix("%")))
