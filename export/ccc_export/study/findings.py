"""Every figure of a study. Saved as JSON, and the only input of the report and its plots."""

import math
import statistics
from collections.abc import Sequence

from pydantic import BaseModel

from ccc_export.study.comparison import Trial
from ccc_export.study.context_gain import ErrorsAtThreshold
from ccc_export.study.describe import DataStudy
from ccc_export.study.settings import StudySettings


class Findings(BaseModel):
    settings: StudySettings
    files: dict[str, dict[str, str]]
    data: DataStudy
    context_gain: dict[str, list[ErrorsAtThreshold]]
    systems: dict[str, list[Trial]]


def mean_and_error(values: Sequence[float]) -> tuple[float, float]:
    """The mean over the splits that gave a value, and its standard error, or NaN."""
    known = [value for value in values if not math.isnan(value)]
    error = statistics.stdev(known) / math.sqrt(len(known)) if len(known) > 1 else math.nan
    return statistics.fmean(known) if known else math.nan, error
