"""The report's names for things."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from app.agreement.behind import Behind
from app.agreement.pairs import Metric
from app.agreement.report import Level, Report, Scoped
from app.words import name_from_key

METRIC_NAMES: dict[Metric, str] = {
    "dice": "Dice",
    "iou": "IoU",
    "hausdorff_norm": "Normalised Hausdorff",
    "hausdorff_mm": "Hausdorff, mm",
    "hd95_mm": "HD95, mm",
    "assd_mm": "ASSD, mm",
}
SHORT: dict[Metric, str] = {"dice": "Dice ↑", "hausdorff_norm": "Hausdorff ↓"}
DIRECTIONS = "↑ Higher is better (Dice: 1 is identical). ↓ Lower is better (normalised Hausdorff: 0 is identical)."
S = TypeVar("S", bound=Scoped)


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def comparison_name(report: Report, rater: str | None) -> str:
    return "Expert–expert" if rater is None else f"{report.label(rater)}–expert"


def scope_name(report: Report, level: Level, key: str) -> str:
    if level == "overall":
        return f"All {key}"
    names = {structure.key: structure.name for structure in report.structures} if level == "structure" else {}
    return names.get(key) or name_from_key(key)


def sections(report: Report, rows: Sequence[S], levels: Sequence[Level]) -> Iterator[tuple[str, list[list[S]]]]:
    """Rows in reading order: under a heading (the whole study, the classes, each region), grouped by key."""
    groups: dict[tuple[Level, str], list[S]] = {}
    for row in rows:
        groups.setdefault((row.level, row.key), []).append(row)
    headed: dict[str, list[tuple[Level, str]]] = {}
    if "overall" in levels:
        headed["Whole study"] = [("overall", "areas"), ("overall", "lines")]
    if "class" in levels:
        headed["By class"] = [("class", name) for name in dict.fromkeys(s.class_ for s in report.structures)]
    if "structure" in levels:
        for structure in report.structures:
            headed.setdefault(structure.region or "By structure", []).append(("structure", structure.key))
    for heading, keys in headed.items():
        if found := [groups[key] for key in keys if key in groups]:
            yield heading, found


def behind(**cell: Any) -> dict[str, str]:
    return Behind(**cell).model_dump(exclude_defaults=True) | {"what": cell.get("what", "pairs")}
