"""Does a device disagree with the experts more than they do with each other, or than another device does?"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from app.agreement.intervals import Floats, half_width, means_by, ratio
from app.agreement.pairs import higher_is_better
from app.agreement.report import Difference
from app.agreement.series import Rows, Scope, Series, Stack


def against_experts(stack: Stack) -> Iterator[Difference]:
    settings = stack.panel.settings
    for geometry, metric in stack.main_metrics.items():
        margin = settings.margin_dice if geometry == "area" else settings.margin_hausdorff_norm
        for index in stack.panel.compared:
            its, is_device = stack.with_experts(index, metric), stack.panel.raters[index].kind == "device"
            # The yardstick is the same experts on the same structures as the device is judged by.
            theirs = stack.among_experts(metric, stack.paired_with(index))
            for scope in stack.scopes:
                rows = stack.rows_of(geometry, scope)
                if len(rows := rows[stack.analysed[rows, index]]):
                    yield _difference(stack, its, theirs, scope, rows, margin if is_device else None)


def between_devices(stack: Stack) -> Iterator[Difference]:
    devices = [index for index in stack.panel.compared if stack.panel.raters[index].kind == "device"]
    for geometry, metric in stack.main_metrics.items():
        for first, second in combinations(devices, 2):
            shared = stack.paired_with(first) & stack.paired_with(second)
            its, theirs = (stack.with_experts(index, metric, shared) for index in (first, second))
            for scope in stack.scopes:
                rows = stack.rows_of(geometry, scope)
                if len(rows := rows[stack.analysed[rows, first] & stack.analysed[rows, second]]):
                    yield _difference(stack, its, theirs, scope, rows, None)


def _difference(
    stack: Stack, its: Series, theirs: Series, scope: Scope, rows: Rows, margin: float | None
) -> Difference:
    case_starts = np.flatnonzero(np.diff(stack.case[rows], prepend=-1))

    def per_case(series: Series) -> Floats:
        return ratio(*(np.add.reduceat(part[rows], case_starts) for part in (series.sums, series.counts)))

    # With d = 1 - Dice, the ones cancel and only the sign is left.
    differences = (per_case(its) - per_case(theirs)) * (-1 if higher_is_better(its.metric) else 1)
    sums, counts = np.nan_to_num(differences), (~np.isnan(differences)).astype(float)
    estimates = ratio(sums.sum(axis=0), counts.sum(axis=0))
    subject_means = means_by(stack.subject[rows][case_starts], sums[:, 0], counts[:, 0])
    reach = half_width(subject_means, estimates[stack.jackknife_columns(rows)])
    cases = int(counts[:, 0].sum())
    assert its.rater is not None
    return Difference(
        level=scope.level,
        key=scope.key,
        rater=its.rater,
        versus=theirs.rater,
        metric=its.metric,
        cases=cases,
        left_out=len(case_starts) - cases,
        subjects=len(subject_means),
        estimate=estimates[0],
        ci_low=estimates[0] - reach,
        ci_high=estimates[0] + reach,
        margin=margin,
        non_inferior=None if margin is None or np.isnan(reach) else bool(estimates[0] + reach < margin),
    )
