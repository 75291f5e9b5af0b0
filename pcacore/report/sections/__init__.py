"""One module for each section of the report, in the order of reading."""

from pathlib import Path

from pcacore.core.parallel import repeatable
from pcacore.eigen.results import Results
from pcacore.report.blocks import Report, Section
from pcacore.report.figures.canvas import FigureMaker
from pcacore.report.sections import (
    checks,
    components,
    data,
    methods,
    monitoring,
    reconstruction,
    samples,
    scalings,
    variables,
)
from pcacore.report.sections.context import Context
from pcacore.support.i18n import _, in_language
from pcacore.wording.answer import summarise


def build_report(results: Results, figures: Path | None = None) -> Report:
    """With a folder, each figure is saved there too."""
    with repeatable(), in_language(results.settings.language):
        context = Context(results, FigureMaker(figures))
        if results.is_monitoring:
            lead = monitoring.control_charts(context)
            parts = [
                ("alarms", _("What is behind the alarms"), monitoring.alarms),
                ("samples", _("Samples"), monitoring.new_samples),
                ("data", _("Data"), data.blocks),
            ]
        else:
            lead = samples.score_plot(context, results.lead) if results.lead.samples else components.scree(context)
            parts = [
                ("data", _("Data"), data.blocks),
                ("components", _("Components"), components.blocks),
                ("variables", _("Variables"), variables.blocks),
                ("samples", _("Samples"), samples.blocks),
                ("reconstruction", _("First-component reconstruction"), reconstruction.blocks),
                ("scalings", _("Centred or autoscaled?"), scalings.blocks),
            ]
        parts += [("checks", _("Checks"), checks.blocks), ("methods", _("Methods"), methods.blocks)]
        sections = [Section(key, title, list(blocks(context))) for key, title, blocks in parts]
        return Report(summarise(results), lead, [section for section in sections if section.blocks])
