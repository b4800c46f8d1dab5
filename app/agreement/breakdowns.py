"""The main scores by centre, scanner and subject group, and their distribution."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from app.agreement.report import Breakdown, Distribution
from app.agreement.series import Rows, Series, Stack, mean_of, sd_of
from app.agreement.study import Rater
from app.words import natural_order

SMALLEST_CENTRE = 3
BINS = 20
Factor = Literal["centre", "scanner", "subject_group"]


def distributions(stack: Stack) -> Iterator[Distribution]:
    for metric in stack.main_metrics.values():
        for series in stack.pair_series(metric):
            if len(scores := series.scores()):
                counts = np.histogram(scores, BINS, (0, 1))[0].tolist()
                yield Distribution(comparison=series.comparison, rater=series.rater, metric=metric, counts=counts)


def breakdowns(stack: Stack) -> Iterator[Breakdown]:
    experts = stack.panel.raters[: stack.panel.experts]
    for code, members in coded_centres([rater for rater in experts if rater.key in stack.panel.started]).items():
        chosen = np.array([rater.key in members for rater in experts])
        for metric in stack.main_metrics.values():
            for series in stack.pair_series(metric, chosen):
                yield from _row("centre", code, len(members), series, np.arange(len(stack.units)))
    group_of = {subject.key: subject.group for subject in stack.scores.study.subjects}
    yield from _by_case(stack, "scanner", [unit.case.scanner for unit in stack.units])
    yield from _by_case(stack, "subject_group", [group_of.get(u.case.subject or "") for u in stack.units])


def same_label(text: str | None) -> str:
    """Typed labels are the same whatever their case and spacing."""
    return " ".join((text or "").split()).casefold()


def coded_centres(experts: Sequence[Rater]) -> dict[str, list[str]]:
    """Experts by centre, under codes. No group is so small that its experts could be singled out."""
    centres: dict[str, list[str]] = {}
    for expert in experts:
        centres.setdefault(same_label(expert.centre), []).append(expert.key)
    pooled = centres.pop("", [])
    groups = sorted(centres.values(), key=len, reverse=True)
    while groups and (len(groups[-1]) < SMALLEST_CENTRE or 0 < len(pooled) < SMALLEST_CENTRE):
        pooled += groups.pop()
    coded = {f"Centre {number}": members for number, members in enumerate(groups, start=1)}
    if pooled:
        coded["Other centres, pooled"] = pooled
    return coded if len(coded) > 1 else {}


def _by_case(stack: Stack, factor: Factor, labels: Sequence[str | None]) -> Iterator[Breakdown]:
    groups: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        groups.setdefault(same_label(label), []).append(row)
    if len(groups) < 2:
        return
    every = [series for metric in stack.main_metrics.values() for series in stack.pair_series(metric)]
    for label in sorted(groups, key=lambda label: (not label, natural_order(label))):
        rows = np.array(groups[label])
        name = labels[rows[0]] if label else None
        for series in every:
            yield from _row(factor, name or "Not recorded", len(set(stack.case[rows])), series, rows)


def _row(factor: Factor, group: str, size: int, series: Series, rows: Rows) -> Iterator[Breakdown]:
    if len(scores := series.scores(rows)):
        yield Breakdown(
            by=factor,
            group=group,
            size=size,
            rater=series.rater,
            metric=series.metric,
            n=len(scores),
            left_out=int(series.possible[rows].sum()) - len(scores),
            mean=mean_of(scores),
            sd=sd_of(scores),
        )
