"""Plots of the report's numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from app.agreement.pairs import Metric, higher_is_better
from app.agreement.report import Difference, Report
from app.reports.content.wording import METRIC_NAMES, comparison_name, scope_name
from app.reports.figures.style import DASHES, EXPERTS, MARKERS, RATER_COLOURS, new_figure, shortened


def _look(report: Report, rater: str | None) -> dict[str, Any]:
    """A rater keeps one colour and one marker in every plot."""
    if rater is None:
        return {"color": EXPERTS, "marker": "o"}
    index = [row.rater for row in report.coverage].index(rater)
    return {"color": RATER_COLOURS[index % len(RATER_COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def _axis_name(metric: Metric) -> str:
    return f"{METRIC_NAMES[metric]} ({'higher' if higher_is_better(metric) else 'lower'} is better)"


def forest(report: Report) -> Figure:
    rows = [row for row in report.interchangeability if row.level != "class" and row.estimate is not None]
    by_metric = {
        metric: [row for row in rows if row.metric == metric] for metric in dict.fromkeys(r.metric for r in rows)
    }
    raters = list(dict.fromkeys(row.rater for row in rows))
    lines = [len({(row.level, row.key) for row in part}) + 0.5 for part in by_metric.values()]
    figure = new_figure(min(0.3 + 0.55 * len(lines) + sum(lines) * (0.12 + 0.08 * len(raters)), 9))
    handles: dict[str, Artist] = {}
    for axes, part in zip(
        figure.subplots(len(lines), squeeze=False, height_ratios=lines)[:, 0], by_metric.values(), strict=True
    ):
        handles |= _forest_panel(axes, report, part, raters)
    names = [report.label(rater) for rater in handles]
    figure.legend(list(handles.values()), names, loc="outside upper right", ncols=3)
    return figure


def _forest_panel(axes: Axes, report: Report, rows: Sequence[Difference], raters: list[str]) -> dict[str, Any]:
    order = [("structure", structure.key) for structure in report.structures] + [
        ("overall", "areas"),
        ("overall", "lines"),
    ]
    scopes = sorted({(row.level, row.key) for row in rows}, key=order.index)
    handles = {}
    for row in rows:
        y = scopes.index((row.level, row.key)) + 0.7 * ((raters.index(row.rater) + 0.5) / len(raters) - 0.5)
        look = _look(report, row.rater)
        if row.ci_low is not None and row.ci_high is not None:
            axes.plot([row.ci_low, row.ci_high], [y, y], color=look["color"], linewidth=1.1)
        [handles[row.rater]] = axes.plot([row.estimate or 0], [y], linestyle="", markersize=4, **look)
    axes.axvline(0, color="black", linewidth=0.7)
    for margin in {row.margin for row in rows if row.margin}:
        axes.axvline(margin, color=EXPERTS, linewidth=0.8, linestyle="dashed")
    axes.set_yticks(range(len(scopes)), [shortened(scope_name(report, *scope)) for scope in scopes])
    axes.get_yticklabels()[-1].set_fontweight("bold")
    axes.set_ylim(len(scopes) - 0.4, -0.6)
    axes.grid(axis="y", color="#eceff1")
    axes.set_xlabel(
        f"Difference in {'1 − Dice' if rows[0].metric == 'dice' else 'normalised Hausdorff'} (lower is better)"
    )
    return handles


def distributions(report: Report) -> Figure:
    metrics = list(dict.fromkeys(row.metric for row in report.distributions))
    figure = new_figure(2.6)
    for axes, metric in zip(figure.subplots(1, len(metrics), squeeze=False)[0], metrics, strict=True):
        rows = [row for row in report.distributions if row.metric == metric]
        steps = [
            axes.stairs(
                100 * np.array(row.counts) / sum(row.counts),
                np.linspace(0, 1, len(row.counts) + 1),
                color=_look(report, row.rater)["color"],
                **(
                    {"linewidth": 1.3, "linestyle": DASHES[(index - 1) % 4]}
                    if row.rater
                    else {"fill": True, "alpha": 0.3}
                ),
            )
            for index, row in enumerate(rows)
        ]
        names = [f"{comparison_name(report, row.rater)}, n = {sum(row.counts):,}" for row in rows]
        axes.legend(steps, names, fontsize=7, loc="upper left" if metric == "dice" else "upper right")
        axes.set(xlabel=_axis_name(metric), ylabel="Pairs, %", xlim=(0, 1), ylim=(0, axes.get_ylim()[1] * 1.25))
    return figure


def matrices(report: Report) -> Figure:
    found = [matrix for matrix in report.matrices if np.any(matrix.n)]
    figure = new_figure(4.1)
    for axes, matrix in zip(figure.subplots(1, len(found), squeeze=False)[0], found, strict=True):
        shown = np.flatnonzero(np.any(matrix.n, axis=0))
        means = np.array(matrix.mean, float)[np.ix_(shown, shown)]
        mesh = axes.imshow(
            means, interpolation="nearest", cmap="viridis" if higher_is_better(matrix.metric) else "viridis_r"
        )
        every = -(-len(shown) // 30)
        ticks = np.arange(len(shown))[::-1][::every]
        names = [report.raters[shown[tick]].label for tick in ticks]
        axes.set_xticks(ticks, names, rotation=90, fontsize=6)
        axes.set_yticks(ticks, names, fontsize=6)
        figure.colorbar(mesh, ax=axes, location="bottom", shrink=0.7, label=_axis_name(matrix.metric))
    return figure


def panel_size(report: Report) -> Figure:
    plots = list(dict.fromkeys((row.metric, row.rater is None) for row in report.panel_size))
    plots.sort(key=lambda plot: plot[1])
    figure = new_figure(2.7)
    handles = {}
    for axes, (metric, disjoint) in zip(figure.subplots(1, len(plots), squeeze=False)[0], plots, strict=True):
        rows = [row for row in report.panel_size if (row.metric, row.rater is None) == (metric, disjoint)]
        for rater in dict.fromkeys(row.rater for row in rows):
            size, mean, low, high = np.array(
                [(r.size, r.mean, r.low, r.high) for r in rows if r.rater == rater], float
            ).T
            look = _look(report, rater)
            axes.fill_between(size, low, high, color=look["color"], alpha=0.18, linewidth=0)
            [line] = axes.plot(size, mean, linewidth=1, markersize=2.5, **look)
            if rater:
                handles[report.label(rater)] = line
        title = "Between two disjoint panels" if disjoint else "Against the panel’s consensus"
        axes.set(title=title, xlabel="Experts in a panel", ylabel=_axis_name(metric).replace(" (", "\n("))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if handles:
        figure.legend(list(handles.values()), list(handles), loc="outside upper right", ncols=3)
    return figure
