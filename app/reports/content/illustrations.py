"""Which figures the report has, and what they show. Each is drawn only when asked for."""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from app.agreement.answers import State
from app.agreement.intervals import mean_of_scored
from app.agreement.pairs import MAIN_METRIC, higher_is_better
from app.agreement.panel import RANDOM_PANELS
from app.agreement.report import Report
from app.agreement.scoring import UnitScores
from app.reports.content.wording import METRIC_NAMES, percent
from app.reports.document import Figure
from app.reports.source import Source
from app.words import listed

MAPS_PER_FIGURE, WORST_CASES = 10, 6


def _later(module: str, function: str, *arguments: Any) -> Callable[[], Any]:
    """Matplotlib takes longer to import than the whole report takes to compute."""
    return lambda: getattr(import_module(f"app.reports.figures.{module}"), function)(*arguments)


def _by_agreement(source: Source, units: Sequence[UnitScores]) -> list[UnitScores]:
    """Those that an expert drew, worst first."""
    experts = source.scores.panel.experts
    pairs = np.triu_indices(experts, 1)

    def agreement(unit: UnitScores) -> float:
        metric = MAIN_METRIC[unit.target.geometry]
        mean = float(np.nan_to_num(mean_of_scored(unit.pairs[metric][pairs], axis=0)))
        return mean if higher_is_better(metric) else -mean

    return sorted((unit for unit in units if (unit.states[:experts] == State.DRAWN).any()), key=agreement)


def of_annotations(source: Source) -> Iterator[Figure]:
    report, panel = source.report, source.scores.panel
    of_target: dict[str, list[UnitScores]] = {target.key: [] for target in panel.targets}
    for unit in source.scores.units:
        of_target[unit.target.key].append(unit)
    ranked = {key: found for key, units in of_target.items() if (found := _by_agreement(source, units))}
    typical = [units[len(units) // 2] for units in ranked.values()]

    paired = [unit for unit in typical if (unit.states[: panel.experts] == State.DRAWN).sum() > 1]
    examples = list({unit.target.geometry: unit for unit in reversed(paired)}.values())
    if examples := sorted(examples, key=lambda unit: unit.target.geometry):
        how = {
            "area": "Dice is twice the shared area (shaded) over the sum of the two areas.",
            "line": "The Hausdorff distance (white) is the farthest that either line strays from the other.",
        }
        caption = "How agreement is measured, on a typical pair of experts. " + " ".join(
            how[u.target.geometry] for u in examples
        )
        yield _of_units("measures", "Figure 1", caption, "measures", source, examples)

    devices = [row.label for row in report.raters if row.kind == "device"]
    device_note = f" White outlines: {listed(devices)}." if devices else ""
    parts = [typical[start : start + MAPS_PER_FIGURE] for start in range(0, len(typical), MAPS_PER_FIGURE)]
    for index, units in enumerate(parts, start=1):
        caption = "How many experts enclosed each pixel, in each structure’s case of median agreement"
        caption += ", beside the plain frame." if source.frames else "."
        if any(unit.target.geometry == "line" for unit in units):
            caption += f" For a line, the experts within {report.settings.line_reach_px:g} pixels."
        label = f"Figure 2, part {index} of {len(parts)}" if len(parts) > 1 else "Figure 2"
        yield _of_units(f"votes-{index}", label, caption + device_note, "heat_maps", source, units)

    among = [row for row in report.summaries if (row.level, row.comparison) == ("structure", "expert-expert")]
    candidates = [row for row in among if row.metric == "dice"] or [
        row for row in among if row.metric == "hausdorff_norm"
    ]
    if candidates:
        worst = min(candidates, key=lambda row: (row.mean or 0) * (1 if row.metric == "dice" else -1))
        units = ranked[worst.key][:WORST_CASES]
        caption = (
            f"Every expert’s outline of the structure with the lowest agreement: {units[0].target.name} "
            f"(mean {METRIC_NAMES[worst.metric]} {worst.mean:.2f}), worst case first."
        )
        yield _of_units("lowest", "Figure 3", caption + device_note, "all_outlines", source, units)


def _of_units(key: str, number: str, caption: str, function: str, source: Source, units: list[UnitScores]) -> Figure:
    cases = tuple(dict.fromkeys(unit.case.key for unit in units))
    return Figure(key, caption, _later("outlines", function, source, units), cases, number)


def forest(report: Report) -> Iterator[Figure]:
    if any(row.estimate is not None for row in report.interchangeability):
        caption = (
            "Disagreement with the experts less the experts’ own, with 95% intervals where there are at least three "
            "experts and two subjects. Left of 0, the rater is closer to the experts than they are to each other."
        )
        margin = " The dashed line is the margin." if any(row.margin for row in report.interchangeability) else ""
        yield Figure("interchangeability", caption + margin, _later("plots", "forest", report))


def of_raters(report: Report) -> Iterator[Figure]:
    if report.distributions:
        yield Figure("distribution", "The distribution of the pairs’ scores.", _later("plots", "distributions", report))
        yield Figure(
            "matrix", "The mean score of every pair of raters. Lighter is better.", _later("plots", "matrices", report)
        )


def panel_size(report: Report) -> Iterator[Figure]:
    if any(row.size > 1 for row in report.panel_size):
        caption = (
            f"How many experts are enough? The mean and the 5th to 95th percentiles over {RANDOM_PANELS} random panels "
            f"of each size. The saw-tooth comes from rounding {percent(report.settings.consensus_share)} up to whole "
            "votes, and a band closes as its panels approach the one whole panel."
        )
        yield Figure("panel-size", caption, _later("plots", "panel_size", report))
