"""Every metric between every two raters of a unit."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from app.agreement.answers import Unit
from app.geometry.fit import Geometry
from app.geometry.scales import bounds_of, spacing_within

Metric = Literal["dice", "iou", "hausdorff_norm", "hausdorff_mm", "hd95_mm", "assd_mm"]
Matrices = dict[Metric, NDArray[np.float64]]

METRICS: tuple[Metric, ...] = get_args(Metric)
IN_MM: tuple[Metric, ...] = ("hausdorff_mm", "hd95_mm", "assd_mm")
METRICS_OF: dict[Geometry, tuple[Metric, ...]] = {"area": ("dice", "iou", *IN_MM), "line": ("hausdorff_norm", *IN_MM)}
MAIN_METRIC: dict[Geometry, Metric] = {"area": "dice", "line": "hausdorff_norm"}


def higher_is_better(metric: Metric) -> bool:
    return metric in ("dice", "iou")


def score_pairs(unit: Unit) -> Matrices:
    """(raters, raters) matrices, NaN where a pair has no score."""
    if unit.target.geometry == "line":
        return line_metrics(unit)
    return overlap_metrics(unit) | _in_mm(unit)


def overlap_metrics(unit: Unit) -> Matrices:
    dice, iou = unit.overlap.dice_and_iou(unit.overlap.covers)
    both = np.outer(unit.analysed, unit.analysed)
    return {"dice": np.where(both, dice, np.nan), "iou": np.where(both, iou, np.nan)}


def line_metrics(unit: Unit) -> Matrices:
    in_pixels = _distances(unit, {(1.0, 1.0): list(unit.curves)})
    norm = np.minimum(in_pixels[0] / max(unit.case.width, unit.case.height), 1)
    norm[np.outer(unit.analysed, unit.analysed) & (unit.drawn[:, None] != unit.drawn)] = 1
    spacing = unit.case.spacing_mm
    if spacing and spacing[0] == spacing[1]:
        return {"hausdorff_norm": norm, **dict(zip(IN_MM, in_pixels * spacing[0], strict=True))}
    return {"hausdorff_norm": norm, **_in_mm(unit)}


def _in_mm(unit: Unit) -> Matrices:
    """Where a picture's parts differ in scale, a pair has mm only if one scale covers both outlines."""
    by_spacing: dict[tuple[float, float], list[int]] = {}
    for rater, curve in unit.curves.items() if unit.case.spacing_mm or unit.case.scale_areas else ():
        if spacing := unit.case.spacing_mm or spacing_within(unit.case.scale_areas or [], bounds_of(curve)):
            by_spacing.setdefault(spacing, []).append(rater)
    return dict(zip(IN_MM, _distances(unit, by_spacing), strict=True))


def _distances(unit: Unit, by_spacing: dict[tuple[float, float], list[int]]) -> NDArray[np.float64]:
    """Hausdorff, HD95 and ASSD, stacked, between the raters of each spacing."""
    matrices = np.full((3, len(unit.answers), len(unit.answers)), np.nan)
    for spacing, raters in by_spacing.items():
        if raters:
            from app.geometry.distances import distances_between  # Numba is slow to import, and not always needed.

            drew = np.array(raters)
            matrices[:, drew[:, None], drew] = distances_between([unit.curves[rater] for rater in raters], spacing)
    return matrices
