"""All units' scores stacked into arrays, and the slices of them that a comparison pools."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from app.agreement.answers import State
from app.agreement.consensus import Flags
from app.agreement.intervals import Floats, sum_of_squares
from app.agreement.pairs import MAIN_METRIC, Metric
from app.agreement.report import Level
from app.agreement.scoring import Scores
from app.geometry.fit import Geometry

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Scope:
    """The units that one row of a table pools."""

    level: Level
    key: str
    rows: Rows


@dataclass(frozen=True)
class Series:
    """One metric of one comparison, a row per unit."""

    comparison: str
    rater: str | None
    metric: Metric
    values: Floats  # (units, pairs), NaN where there is no score.
    possible: NDArray[np.int64]  # Pairs of analysed answers, whether they have a score or not.
    sums: Floats  # (units, Panel.whole_then_less_one), for the jackknife.
    counts: Floats

    def scores(self, rows: Rows | slice = slice(None)) -> Floats:
        values = self.values[rows]
        return values[~np.isnan(values)]


class Stack:
    def __init__(self, scores: Scores) -> None:
        self.scores, self.panel, self.units = scores, scores.panel, scores.units
        self.size = len(self.panel.raters)
        shape = (len(self.units), self.size)
        self.states = np.array([unit.states for unit in self.units], np.int8).reshape(shape)
        self.analysed, self.drawn = self.states >= State.MISSED, self.states == State.DRAWN
        self.independent = np.array([unit.independent for unit in self.units], bool).reshape(*shape, self.size)
        self.is_area = np.array([unit.target.geometry == "area" for unit in self.units], bool)
        self.case = _numbered(unit.case.key for unit in self.units)
        # A case with no subject is taken to be a subject of its own.
        self.subject = _numbered(unit.case.subject or (unit.case.key,) for unit in self.units)
        self._latest: tuple[Metric, Floats] | None = None

    @cached_property
    def scopes(self) -> list[Scope]:
        rows: dict[tuple[Level, str], list[int]] = {("overall", "areas"): [], ("overall", "lines"): []}
        rows |= {("class", target.class_): [] for target in self.panel.targets}
        rows |= {("structure", target.key): [] for target in self.panel.targets}
        for row, unit in enumerate(self.units):
            rows["overall", f"{unit.target.geometry}s"].append(row)
            rows["class", unit.target.class_].append(row)
            rows["structure", unit.target.key].append(row)
        return [Scope(level, key, np.array(found)) for (level, key), found in rows.items() if found]

    @cached_property
    def main_metrics(self) -> dict[Geometry, Metric]:
        present = {unit.target.geometry for unit in self.units}
        return {geometry: metric for geometry, metric in MAIN_METRIC.items() if geometry in present}

    def scope(self, level: Level, key: str) -> Scope:
        found = (scope for scope in self.scopes if (scope.level, scope.key) == (level, key))
        return next(found, Scope(level, key, np.empty(0, np.int64)))

    def rows_of(self, geometry: Geometry, scope: Scope) -> Rows:
        return scope.rows[self.is_area[scope.rows] == (geometry == "area")]

    def jackknife_columns(self, rows: Rows) -> Rows:
        """An expert with no work in these units is not one of the m."""
        return 1 + np.flatnonzero(self.analysed[rows, : self.panel.experts].any(axis=0))

    def has_metric(self, metric: Metric) -> Flags:
        return np.array([metric in unit.pairs for unit in self.units], bool)

    def pairs(self, metric: Metric) -> Floats:
        """(units, raters, raters), without the pairs that are not independent."""
        if self._latest is None or self._latest[0] != metric:  # One at a time: a large study's are large.
            blank = np.full((self.size, self.size), np.nan)
            values = np.array([unit.pairs.get(metric, blank) for unit in self.units])
            values[~(self.independent & self.independent.transpose(0, 2, 1))] = np.nan
            self._latest = metric, values
        return self._latest[1]

    def among_experts(self, metric: Metric, chosen: Flags | bool = True) -> Series:
        """`chosen` narrows the panel: (experts,) or (units, experts)."""
        experts = self.panel.experts
        counted = self.analysed[:, :experts] & chosen & self.has_metric(metric)[:, None]
        wanted = counted[:, :, None] & counted[:, None, :] & ~np.eye(experts, dtype=bool)
        matrix = np.where(wanted, self.pairs(metric)[:, :experts, :experts], np.nan)
        first, second = np.triu_indices(experts, 1)
        sums, counts = np.nansum(matrix, axis=2), (~np.isnan(matrix)).sum(axis=2)
        return Series(
            "expert-expert",
            None,
            metric,
            values=matrix[:, first, second],
            possible=wanted.sum(axis=(1, 2)) // 2,
            sums=_whole_then_less(sums.sum(axis=1) / 2, sums),
            counts=_whole_then_less(counts.sum(axis=1) / 2, counts),
        )

    def with_experts(self, index: int, metric: Metric, chosen: Flags | bool = True) -> Series:
        experts, rater = self.panel.experts, self.panel.raters[index]
        wanted = self.paired_with(index) & chosen & self.has_metric(metric)[:, None]
        values = np.where(wanted, self.pairs(metric)[:, index, :experts], np.nan)
        sums, counts = np.nan_to_num(values), (~np.isnan(values)).astype(float)
        return Series(
            f"{rater.kind}-expert",
            rater.key,
            metric,
            values=values,
            possible=wanted.sum(axis=1),
            sums=_whole_then_less(sums.sum(axis=1), sums),
            counts=_whole_then_less(counts.sum(axis=1), counts),
        )

    def with_consensus(self, index: int, metric: Metric) -> Series:
        rater, blank = self.panel.raters[index], np.full(1 + self.panel.experts, np.nan)
        applies = np.array([metric in unit.versus for unit in self.units], bool)
        values = np.array([u.versus[metric][index] if metric in u.versus else blank for u in self.units])
        return Series(
            f"{rater.kind}-consensus",
            rater.key,
            metric,
            values=values[:, :1],
            possible=(self.analysed[:, index] & applies).astype(np.int64),
            sums=np.nan_to_num(values),
            counts=(~np.isnan(values)).astype(float),
        )

    def paired_with(self, index: int) -> Flags:
        """(units, experts): the experts that a device or trainee is compared with."""
        return (self.analysed & self.analysed[:, [index]] & self.independent[:, index])[:, : self.panel.experts]

    def pair_series(self, metric: Metric, chosen: Flags | bool = True) -> list[Series]:
        compared = [self.with_experts(index, metric, chosen) for index in self.panel.compared]
        return [self.among_experts(metric, chosen), *compared]


def mean_of(values: Floats) -> float | None:
    return float(values.sum()) / len(values) if len(values) else None


def sd_of(values: Floats) -> float | None:
    return (sum_of_squares(values) / (len(values) - 1)) ** 0.5 if len(values) > 1 else None


def _whole_then_less(whole: Floats, of_each_expert: Floats) -> Floats:
    return np.column_stack([whole, whole[:, None] - of_each_expert])


def _numbered(keys: Iterable[Hashable]) -> Rows:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
