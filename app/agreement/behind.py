"""The cases behind a number in the report, worst first."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from app.agreement.answers import State
from app.agreement.breakdowns import experts_by_centre, units_by
from app.agreement.by_rater import against_the_others
from app.agreement.intervals import Floats, mean_of_scored
from app.agreement.numbers import Number
from app.agreement.pairs import Metric, higher_is_better
from app.agreement.report import Factor, Level
from app.agreement.series import Stack
from app.errors import NotFound


class Behind(BaseModel):
    """Names a cell. A `rater` of None stands for the experts among themselves."""

    what: Literal["pairs", "others", "repeats", "omitted", "wrong_geometry", "unblinded", "excluded", "missed"] = (
        "pairs"
    )
    metric: Metric = "dice"
    rater: str | None = None
    level: Level | None = None
    key: str = ""
    by: Factor | None = None
    group: str = ""

    @property
    def is_score(self) -> bool:
        return self.what in ("pairs", "others", "repeats")


class CaseBehind(BaseModel):
    case: str
    structure: str
    n: int
    mean: Number = None
    worst: Number = None


def cases_behind(stack: Stack, cell: Behind) -> list[CaseBehind]:
    keys = [rater.key for rater in stack.panel.raters]
    if cell.rater is not None and cell.rater not in keys:
        raise NotFound("That rater is not in the report.")
    if not stack.units:
        return []
    index = None if cell.rater is None else keys.index(cell.rater)
    rows = stack.scope(cell.level, cell.key).rows if cell.level else np.arange(len(stack.units))
    if cell.by in ("scanner", "subject_group"):
        rows = np.intersect1d(rows, units_by(stack, cell.by).get(cell.group, []))

    def row(unit: int, n: int, mean: float | None = None, worst: float | None = None) -> CaseBehind:
        found = stack.units[unit]
        return CaseBehind(case=found.case.key, structure=found.target.key, n=n, mean=mean, worst=worst)

    if not cell.is_score:
        states = stack.states[:, : stack.panel.experts] if index is None else stack.states[:, [index]]
        counts = (states == State[cell.what.upper()]).sum(axis=1)
        return sorted((row(unit, counts[unit]) for unit in rows if counts[unit]), key=lambda case: -case.n)

    values, sign = _scores(stack, cell, index), 1 if higher_is_better(cell.metric) else -1
    counts = (~np.isnan(values)).sum(axis=1)
    means = mean_of_scored(values, axis=1)
    order = sorted((unit for unit in rows if counts[unit]), key=lambda unit: sign * means[unit])
    return [row(unit, counts[unit], means[unit], sign * np.nanmin(sign * values[unit])) for unit in order]


def _scores(stack: Stack, cell: Behind, index: int | None) -> Floats:
    """(units, scores), with NaN for none."""
    if index is not None and cell.what == "others":
        return against_the_others(stack, cell.metric)[:, [index]]
    if cell.what == "repeats":
        values = np.full((len(stack.units), max(len(unit.repeats) for unit in stack.units)), np.nan)
        for row, unit in enumerate(stack.units):
            own = [score for rater, score in unit.repeats if rater == index and cell.metric in unit.pairs]
            values[row, : len(own)] = own
        return values
    chosen = experts_by_centre(stack).get(cell.group, False) if cell.by == "centre" else True
    series = (
        stack.among_experts(cell.metric, chosen) if index is None else stack.with_experts(index, cell.metric, chosen)
    )
    return series.values
