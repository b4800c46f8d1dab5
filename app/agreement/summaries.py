"""Tables 1 and 2: pooled pairs by class and structure, and the tally under them."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from app.agreement.intervals import half_width, means_by, ratio
from app.agreement.pairs import IN_MM, MAIN_METRIC, METRICS, Metric, higher_is_better
from app.agreement.panel import Panel
from app.agreement.report import Summary, Tally, Wins
from app.agreement.series import Scope, Series, Stack, sd_of


def summarise(stack: Stack) -> Iterator[Summary]:
    for metric in METRICS:
        if not stack.has_metric(metric).any():
            continue
        versus = [stack.with_consensus(index, metric) for index in stack.panel.compared]
        for series in stack.pair_series(metric) + versus:
            for scope in stack.scopes:
                if series.counts[scope.rows, 0].any():
                    yield _summary(stack, series, scope)


def _summary(stack: Stack, series: Series, scope: Scope) -> Summary:
    values = np.sort(series.scores(scope.rows))
    sums, counts, n = series.sums[scope.rows], series.counts[scope.rows], len(values)
    means = ratio(sums.sum(axis=0), counts.sum(axis=0))
    reach = half_width(
        means_by(stack.subject[scope.rows], sums[:, 0], counts[:, 0]), means[stack.jackknife_columns(scope.rows)]
    )
    return Summary(
        level=scope.level,
        key=scope.key,
        comparison=series.comparison,
        rater=series.rater,
        metric=series.metric,
        n=n,
        min=values[0],
        mean=means[0],
        median=(values[(n - 1) // 2] + values[n // 2]) / 2,
        max=values[-1],
        sd=sd_of(values),
        left_out=int(series.possible[scope.rows].sum()) - n,
        ci_low=np.maximum(means[0] - reach, 0),
        ci_high=np.minimum(means[0] + reach, np.inf if series.metric in IN_MM else 1),
    )


def tally(panel: Panel, summaries: Sequence[Summary]) -> Iterator[Tally]:
    main: dict[str, Metric] = {target.key: MAIN_METRIC[target.geometry] for target in panel.targets}
    rows = {
        (row.key, row.rater): row
        for row in summaries
        if row.level == "structure" and row.metric == main[row.key] and row.comparison.endswith("-expert")
    }
    for index in panel.compared:
        rater = panel.raters[index].key
        sides = [(rows[key, None], rows[key, rater]) for key in main if {(key, None), (key, rater)} <= set(rows)]
        yield Tally(rater=rater, better_mean=_wins(sides, "mean"), smaller_sd=_wins(sides, "sd"))


def _wins(sides: Sequence[tuple[Summary, Summary]], statistic: Literal["mean", "sd"]) -> Wins:
    leads = []
    for experts, rater in sides:
        theirs, its = getattr(experts, statistic), getattr(rater, statistic)
        if theirs is not None and its is not None:
            lead = round(its, 2) - round(theirs, 2)
            leads.append(lead if statistic == "mean" and higher_is_better(rater.metric) else -lead)
    return Wins(experts=sum(lead < 0 for lead in leads), rater=sum(lead > 0 for lead in leads), tied=leads.count(0))
