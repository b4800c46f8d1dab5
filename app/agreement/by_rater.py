"""Who stands apart: leave one out, the rater-by-rater matrix and repeat reads."""

from collections.abc import Iterator

import numpy as np

from app.agreement.intervals import ratio
from app.agreement.report import Matrix, RepeatRead, Standing
from app.agreement.series import Stack, mean_of, sd_of


def leave_one_out(stack: Stack) -> Iterator[Standing]:
    raters = np.arange(stack.size)
    without_themselves = np.where(raters < stack.panel.experts, raters + 1, 0)
    for metric in stack.main_metrics.values():
        values = np.array([u.versus[metric][raters, without_themselves] for u in stack.units if metric in u.versus])
        answered = stack.analysed[stack.has_metric(metric)].sum(axis=0)
        for index in np.flatnonzero(answered):
            scores = values[~np.isnan(values[:, index]), index]
            yield Standing(
                rater=stack.panel.raters[index].key,
                metric=metric,
                n=len(scores),
                left_out=answered[index] - len(scores),
                mean=mean_of(scores),
            )


def matrices(stack: Stack) -> Iterator[Matrix]:
    for metric in stack.main_metrics.values():
        values = stack.pairs(metric)
        counts = (~np.isnan(values)).sum(axis=0) * ~np.eye(stack.size, dtype=bool)
        yield Matrix(metric=metric, n=counts.tolist(), mean=ratio(np.nansum(values, axis=0), counts).tolist())


def repeat_reads(stack: Stack) -> Iterator[RepeatRead]:
    for metric in stack.main_metrics.values():
        found: dict[int, list[float]] = {}
        for unit in stack.units:
            for index, score in unit.repeats if metric in unit.pairs else []:
                found.setdefault(index, []).append(score)
        for index, values in sorted(found.items()):
            scores = np.array([value for value in values if not np.isnan(value)])
            yield RepeatRead(
                rater=stack.panel.raters[index].key,
                metric=metric,
                n=len(scores),
                left_out=len(values) - len(scores),
                mean=mean_of(scores),
                sd=sd_of(scores),
            )
