"""The three steps that compute. The workflow's rules, recomputation and the Python API all call these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pcacore.core.diagnostics.checks import Check
from pcacore.core.model import Limits, Model
from pcacore.core.parallel import repeatable
from pcacore.core.scaling import Scaling
from pcacore.eigen.fit import fit_matrix, fit_table
from pcacore.eigen.monitor import monitor
from pcacore.eigen.part import worked_out
from pcacore.eigen.results import Analysis
from pcacore.ingest.assemble import Request, read_dataset, read_part
from pcacore.ingest.cells import Sources
from pcacore.ingest.collection import Collected
from pcacore.ingest.dataset import Dataset
from pcacore.ingest.parts import Opened
from pcacore.preprocess import Prepared, account_of_rows, prepare, prepare_new
from pcacore.settings.parts import large_parts
from pcacore.settings.schema import Settings
from pcacore.support.errors import UserError, VerificationError
from pcacore.support.i18n import _


@dataclass(frozen=True)
class Steps:
    """An analysis's settings, ready to be carried out. With a folder, large tables go to files there."""

    settings: Settings
    models: Sequence[Model] = ()  # to judge by, instead of fitting
    is_replay: bool = False  # of a version in format 1, whose non-detects were gaps like any other

    @classmethod
    def monitoring(cls, settings: Settings, models: Sequence[Model], fitted_with: Settings) -> Self:
        """New samples are read and averaged as the model's were, and a private column stays so."""
        _refuse_unfit(models)
        keys = {"missing", "keep_values", "below_limit", "spectrum"} - settings.read.model_fields_set
        if fitted_with.read.below_limit == "missing":
            keys.discard("below_limit")  # the default, which must not pass for the user's choice
        read = settings.read.model_copy(update={key: getattr(fitted_with.read, key) for key in keys})
        columns = settings.columns
        if "ignore" not in columns.model_fields_set:
            wanted = {*settings.key_columns, *(columns.groups or ()), *columns.supplementary}
            columns = columns.model_copy(
                update={"ignore": [name for name in fitted_with.columns.ignore if name not in wanted]}
            )
        average_by = settings.average_by if "average_by" in settings.model_fields_set else fitted_with.average_by
        return cls(settings.model_copy(update={"read": read, "columns": columns, "average_by": average_by}), models)

    def ingest(
        self,
        sources: Sources,
        folder: Path | None,
        ready: Mapping[str, Collected] | None = None,
        show: Callable[[Opened], None] | None = None,
    ) -> Dataset:
        """Reads the table; of new samples, the model's variables. `ready` holds what the jobs of its parts gave."""
        if ready is None:
            # As the workflow does, since sums that are gathered from parts differ in their last bits.
            ready = {}
            for index, file in enumerate(large_parts(sources, self.settings)):
                own = folder and folder / f"part{index}"
                if own:
                    own.mkdir()
                if part := self.read_part(sources, file, own):
                    ready[file] = part
        with repeatable():
            return read_dataset(self._request(sources), folder, ready, show)

    def read_part(self, sources: Sources, file: str, folder: Path | None) -> Collected | None:
        """Reads one file ahead, for `ingest` to take as ready, and takes its sums or projects it."""
        with repeatable():
            part = read_part(self._request(sources), file, folder)
            if part is None or not part.values.n:
                return part
            return replace(part, values=worked_out(part.values, self.models, folder))

    def _request(self, sources: Sources) -> Request:
        if not self.models:
            return Request(sources, self.settings)
        chain, constants = self.models[0].transforms, list(self.models[0].constants)
        asks = chain.half_minima is None and not self.is_replay
        return Request(sources, self.settings, chain.inputs, constants, asks_about_non_detects=asks)

    def preprocess(self, dataset: Dataset, folder: Path | None) -> Prepared:
        """Makes the table ready, and checks that every row is accounted for."""
        with repeatable(), dataset.concerned():
            if self.models:
                prepared = prepare_new(dataset, self.settings, self.models[0], folder)
            else:
                prepared = prepare(dataset, self.settings, folder)
            account_of_rows(dataset, prepared.selection)
        return prepared

    def eigen(self, dataset: Dataset, prepared: Prepared, folder: Path | None) -> Analysis:
        """Fits or monitors, and refuses results that fail a numerical check."""
        settings = self.resolved(dataset)
        analysis: Analysis
        with repeatable(), dataset.concerned():
            if self.models:
                analysis = monitor(dataset, prepared, settings, self.models, folder)
            elif dataset.matrix_kind:
                analysis = fit_matrix(dataset, prepared, settings)
            else:
                analysis = fit_table(dataset, prepared, settings, folder)
            _require_passed(analysis.checks)
        return analysis

    def resolved(self, dataset: Dataset) -> Settings:
        """With the defaults that depend on the table filled in."""
        filled: dict[str, object] = {"language": dataset.language}
        if not self.settings.model:
            filled |= {"scaling": self.settings.scaling or _usual_scalings(dataset), "components": self.settings.rule}
        return self.settings.model_copy(update=filled)

    def run(self, sources: Sources, folder: Path | None = None) -> Analysis:
        """All three steps."""
        return self.analyse(self.ingest(sources, folder), folder)

    def analyse(self, dataset: Dataset, folder: Path | None) -> Analysis:
        """The steps after reading."""
        return self.eigen(dataset, self.preprocess(dataset, folder), folder)


def _require_passed(checks: list[Check]) -> None:
    failed = [check for check in checks if not check.passed]
    if failed:
        raise VerificationError(
            _(
                "The numerical check “{name}” failed, with an error of {error:.1e} against a tolerance of "
                "{tolerance:.1e}, so nothing is published. Look for values of extreme size.",
                name=failed[0].name,
                error=failed[0].error,
                tolerance=failed[0].tolerance,
            )
        )


def _refuse_unfit(models: Sequence[Model]) -> None:
    if not models[0].has_samples:
        raise UserError(_("A model fitted to a matrix has no means or limits, so it cannot judge samples."))
    if models[0].new_limits == Limits():
        raise UserError(
            _("The model has no limits, so it cannot judge samples. Fit it with more samples or fewer components.")
        )
    collapsed = [model for model in models if model.has_collapsed_limit]
    if collapsed:
        raise UserError(
            _(
                "The model's Q limit for new samples has collapsed to {limit:.3g}, which its own samples would fail, "
                "so it cannot judge any. Refit it: run its analysis again, and name the new version.",
                limit=collapsed[0].new_limits.q,
            )
        )


def _usual_scalings(dataset: Dataset) -> list[Scaling]:
    if dataset.matrix_kind == "correlation":
        return ["autoscale"]
    # A spectrum has one unit, and autoscaling would magnify the noise between its peaks.
    return ["autoscale", "center"] if dataset.axis is None else ["center", "autoscale"]
