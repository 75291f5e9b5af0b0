"""Which score plots a report draws, and captions that explain their marks and their axes."""

from collections.abc import Iterator
from dataclasses import replace

from pcacore.eigen.results import Fit, SampleAnalysis, TableFit
from pcacore.eigen.samples import Samples
from pcacore.report.blocks import Figure
from pcacore.report.figures.classes import MOST_GROUPS
from pcacore.report.figures.scores import MOST_ARROWS, ScorePlot, View, first_view
from pcacore.report.sections.context import Context
from pcacore.support.i18n import _, paragraph
from pcacore.wording import answer, terms

MOST_UNASKED = 6


def first_figure(context: Context[SampleAnalysis], samples: Samples) -> Figure:
    """The first view, under any scaling."""
    results, look = context.results, context.results.settings.plot
    view = first_view(results, look)
    if samples is not results.samples:
        view = replace(view, pair=(0, 1))
    return _score_figure(context, samples, view, f"scores_{samples.model.scaling}")


def further_figures(context: Context[SampleAnalysis]) -> Iterator[Figure]:
    """The other pairs that the settings list; or else a third component, and whatever goes with a component."""
    results, look = context.results, context.results.settings.plot
    first = first_view(results, look)
    views = [replace(first, pair=pair) for pair in look.pairs]
    if not views and isinstance(results, TableFit) and results.solution.has_structure:
        space = results.samples.shown
        views = [View((0, max(1, one.component)), one.name) for one in space.associations if one.matters]
        if space.retained > 2 and not any(view.pair == (0, 2) for view in views[: MOST_UNASKED - 1]):
            views.insert(0, replace(first, pair=(0, 2)))
        views = views[:MOST_UNASKED]
    for number, view in enumerate((view for view in dict.fromkeys(views) if view != first), 2):
        yield _score_figure(context, results.samples, view, f"scores_{results.model.scaling}_{number}")


def biplot(context: Context[TableFit]) -> Figure:
    """Of the first view."""
    results, look = context.results, context.results.settings.plot
    plot = ScorePlot(context.drawn(), first_view(results, look), look)
    longest = _("Only the {count} longest are drawn.", count=MOST_ARROWS) if results.variables[MOST_ARROWS:] else ""
    caption = _("Biplot. Each arrow is a variable's loadings, enlarged; samples that lie its way are high in it.")
    return context.figures.draw("biplot", paragraph([caption, longest, plot.drawn.note]), plot.biplot)


def _score_figure(context: Context[SampleAnalysis], samples: Samples, view: View, name: str) -> Figure:
    results = context.results
    plot = ScorePlot(context.drawn(samples), view, results.settings.plot)
    parts = [_("Scores, {scaling}.", scaling=terms.scaling(samples.model.scaling)), *_marks(plot)]
    if isinstance(results, Fit):
        solution = results.solutions[[model.scaling for model in results.models].index(samples.model.scaling)]
        told = answer.answered_components(results.model) if samples is results.samples else ()
        parts.append(answer.meanings(results, solution, [index for index in view.pair if index not in told]))
    return context.figures.draw(name, paragraph(parts), plot.scores)


def _marks(plot: ScorePlot) -> Iterator[str]:
    colour, groups = plot.view.colour, plot.space.groups
    if plot.outlines:
        yield _("By {group}, with centroids and {share:g}% ellipses.", group=colour, share=100 * plot.look.ellipse)
    elif plot.colours.labels and not plot.view.is_by_status:
        yield _("By {group}.", group=colour)
    if plot.shapes:
        yield _("Shapes show {group}.", group=plot.look.shape)
    crowded = colour if colour in groups else next(iter(groups), "")
    if not plot.colours.labels and crowded and len(groups[crowded].levels) > MOST_GROUPS:
        yield _("{group} has over {most} groups, too many to tell apart by colour.", group=crowded, most=MOST_GROUPS)
    yield plot.drawn.note
    if plot.rings_outliers:
        yield _("Rings mark outliers.")
