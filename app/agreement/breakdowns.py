"""The main scores by centre, scanner and subject group, and their distribution."""

from collections.abc import Iterator, Sequence

import numpy as np

from app.agreement.consensus import Flags
from app.agreement.report import Breakdown, Distribution, Factor
from app.agreement.series import Rows, Series, Stack, mean_of, sd_of
from app.agreement.study import Rater
from app.words import natural_order

SMALLEST_CENTRE = 3
BINS = 20


def distributions(stack: Stack) -> Iterator[Distribution]:
    for metric in stack.main_metrics.values():
        for series in stack.pair_series(metric):
            if len(scores := series.scores()):
                counts = np.histogram(scores, BINS, (0, 1))[0].tolist()
                yield Distribution(comparison=series.comparison, rater=series.rater, metric=metric, counts=counts)


def breakdowns(stack: Stack) -> Iterator[Breakdown]:
    for code, chosen in experts_by_centre(stack).items():
        for metric in stack.main_metrics.values():
            for series in stack.pair_series(metric, chosen):
                yield from _row("centre", code, int(chosen.sum()), series, np.arange(len(stack.units)))
    for factor in ("scanner", "subject_group"):
        if len(groups := units_by(stack, factor)) > 1:
            every = [series for metric in stack.main_metrics.values() for series in stack.pair_series(metric)]
            for name, rows in groups.items():
                for series in every:
                    yield from _row(factor, name, len(set(stack.case[rows])), series, rows)


def experts_by_centre(stack: Stack) -> dict[str, Flags]:
    experts = stack.panel.raters[: stack.panel.experts]
    centres = coded_centres([expert for expert in experts if expert.key in stack.panel.started])
    return {code: np.array([expert.key in keys for expert in experts]) for code, keys in centres.items()}


def units_by(stack: Stack, factor: Factor) -> dict[str, Rows]:
    group_of = {subject.key: subject.group for subject in stack.scores.study.subjects}
    groups: dict[str, list[int]] = {}
    spelling = {"": "Not recorded"}
    for row, unit in enumerate(stack.units):
        label = unit.case.scanner if factor == "scanner" else group_of.get(unit.case.subject or "")
        groups.setdefault(spelling.setdefault(same_label(label), label or ""), []).append(row)
    return {name: np.array(groups[name]) for name in sorted(groups, key=natural_order)}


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
