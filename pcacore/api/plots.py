"""The report's figures, as matplotlib's own objects."""

from functools import partial
from typing import Any

from matplotlib.figure import Figure

from pcacore.core.parallel import repeatable
from pcacore.eigen.results import Analysis, Fit, SampleAnalysis
from pcacore.report.figures.canvas import drawing_of
from pcacore.report.figures.distances import DistancePlots
from pcacore.report.figures.samples import Drawn
from pcacore.report.figures.scores import ScorePlot, first_view, refuse_absent
from pcacore.report.figures.variables import loadings_of, scree
from pcacore.settings.loader import YamlMapping, validate
from pcacore.support.errors import UserError
from pcacore.support.i18n import _, in_language, listing


def plot(analysis: Analysis, kind: str, options: dict[str, Any]) -> Figure:
    """The options are those of the `plot` setting, and go before the analysis's own."""
    given = analysis.settings.plot.model_dump(exclude_defaults=True) | options
    look = validate(YamlMapping("plot", {"data": "plot", "plot": given}, {})).plot
    kinds = ["loadings", *(["scree"] if isinstance(analysis, Fit) else [])]
    kinds += ["scores", "biplot", "influence"] if isinstance(analysis, SampleAnalysis) else []
    with repeatable(), in_language(analysis.settings.language):
        if kind not in kinds:
            raise UserError(_("There is no plot {name}. There are {names}.", name=kind, names=listing(kinds)))
        model = analysis.model
        if kind == "scree" and isinstance(analysis, Fit):
            return drawing_of(partial(scree, model=model, chance=analysis.scree))
        if kind == "loadings":
            rotation = model.rotation if isinstance(analysis, Fit) else None
            for pair in look.pairs[:1]:
                refuse_absent(pair, model.k if rotation else model.loadings.shape[1])
            return drawing_of(partial(loadings_of, results=analysis, rotation=rotation, pairs=look.pairs))
        assert isinstance(analysis, SampleAnalysis)
        drawn = Drawn(analysis, analysis.samples)
        if kind == "influence":
            return drawing_of(DistancePlots(drawn).influence)
        scores = ScorePlot(drawn, first_view(analysis, look), look)
        return drawing_of(scores.scores if kind == "scores" else scores.biplot)
