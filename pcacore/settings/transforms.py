"""The `transform` setting: a transform's name, or its name with options."""

import math
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_serializer, model_validator

from pcacore.settings.base import SettingsGroup
from pcacore.support.i18n import _

WithoutOptions = Literal["snv", "msc", "log10", "sum_normalize", "median_normalize", "clr", "pqn", "hellinger"]
# For a message on a transform that does not exist.
EXAMPLES = (
    "{savgol: {window: 11, order: 2, derivative: 1}}",
    "{crop: [[1800, 600]]}",
    "{resample: {step: 2}}",
    "{baseline: {method: arpls, smoothness: 1e5}}",
    "{log: {base: 2, offset: 1}}",
)
Finite = Annotated[float, Field(allow_inf_nan=False)]


class SavgolWindow(SettingsGroup):
    """The filter's points, the polynomial's order, and the derivative to take."""

    window: int = Field(11, ge=3)
    order: int = Field(2, ge=0, le=10)
    derivative: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.window % 2 == 0 or not self.derivative <= self.order < self.window:
            raise ValueError(_("The window must be odd and above the order, and the derivative at most the order."))
        return self


class ResampleStep(SettingsGroup):
    """The distance between the new points, which lie at its multiples."""

    step: Finite = Field(gt=0)


class BaselineMethod(SettingsGroup):
    """A smooth curve under the peaks, by penalised least squares."""

    method: Literal["arpls", "asls", "airpls"] = "arpls"
    smoothness: Finite = Field(1e5, gt=0, le=1e14)


class LogBase(SettingsGroup):
    """The logarithm of each value plus the offset."""

    base: Finite = Field(math.e, gt=1)
    offset: Finite = 0

    @field_validator("base", mode="before")
    @classmethod
    def _e(cls, value: object) -> object:
        return math.e if value == "e" else value


class WithOptions(SettingsGroup):
    """One transform."""

    savgol: SavgolWindow | None = None
    crop: list[tuple[Finite, Finite]] | None = Field(None, min_length=1, description="The ranges to keep.")
    resample: ResampleStep | None = None
    baseline: BaselineMethod | None = None
    log: LogBase | None = None

    @field_validator("crop", mode="before")
    @classmethod
    def _ranges(cls, value: object) -> object:
        is_one = isinstance(value, list | tuple) and value and not isinstance(value[0], list | tuple)
        ranges = [value] if is_one else value
        if not isinstance(ranges, list | tuple) or any(not isinstance(r, list | tuple) or len(r) != 2 for r in ranges):
            raise ValueError(_("Give both ends of each range, such as [[3700, 2800], [1800, 600]]."))
        return ranges

    @model_validator(mode="after")
    def _just_one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError(_("Give each transform as an item of its own, with its options."))
        return self

    @model_serializer(mode="wrap")
    def _given_only(self, serialize: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return {name: options for name, options in serialize(self).items() if options is not None}


def _with_default_options(given: object) -> object:
    return {given: {}} if given in ("savgol", "baseline", "log") else given


TransformSetting = Annotated[WithoutOptions | WithOptions, BeforeValidator(_with_default_options)]


def name_and_options(setting: TransformSetting) -> tuple[str, dict[str, Any]]:
    """As the transform's class takes them."""
    if isinstance(setting, str):
        return setting, {}
    name, options = setting.model_dump(mode="json").popitem()
    return name, {"ranges": options} if name == "crop" else options
