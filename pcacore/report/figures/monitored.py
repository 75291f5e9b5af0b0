"""Figures of new samples, among the model's own."""

from pcacore.core.arrays import Ints
from pcacore.core.model import Limits
from pcacore.eigen.results import Monitoring
from pcacore.report.figures import marks
from pcacore.report.figures.canvas import Canvas
from pcacore.report.figures.samples import SamplePlots, Statistic, first_two, status_labels
from pcacore.support.i18n import _


class MonitoringPlots(SamplePlots):
    """Under the leading model."""

    results: Monitoring

    def __init__(self, results: Monitoring) -> None:
        super().__init__(results, results.samples)

    def score_plot(self, canvas: Canvas) -> None:
        """PC2 against PC1, over the model's own samples."""
        x, y = self.scores.T
        cloud = first_two(self.model.cloud)
        axes = self._begin_scores(canvas, [_("model's samples"), *status_labels()], [cloud])
        fitted = marks.dots(axes, cloud, color="#c4c4c4", of=max(len(cloud), self.n))
        canvas.legend([fitted, *self._by_status(axes, x, y)])
        self._name(canvas, axes, x, y, self._notable_in_plane(x, y, furthest=0))

    def _status_by(self, statistic: Statistic) -> Ints:
        return self.results.status_by(statistic, self.rows)

    def _outlier_limits(self) -> Limits:
        return self.model.new_outlier_limits
