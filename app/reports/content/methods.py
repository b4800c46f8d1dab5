"""The methods, made from the settings and the kinds of data that this study really had."""

from collections.abc import Iterator

from app.agreement.panel import RANDOM_PANELS
from app.agreement.report import Report
from app.reports.content.panel_tables import panel_methods
from app.reports.content.wording import percent
from app.words import counted, listed


def methods(report: Report) -> Iterator[str]:
    return filter(None, (" ".join(part(report)) for part in (_scoring, _consensus, panel_methods, _statistics)))


def _has(report: Report, geometry: str) -> bool:
    return any(structure.geometry == geometry for structure in report.structures)


def _scoring(report: Report) -> Iterator[str]:
    yield "Every pair of experts was compared for each structure in each case."
    if report.coverage:
        yield "Each device or trainee was compared with every expert, and was never part of the panel."
    if groups := [structure.name for structure in report.structures if structure.grouped]:
        yield f"Grouped structures ({listed(groups)}) were scored as the union of each rater’s parts."
    if _has(report, "area"):
        yield (
            "Areas were compared by Dice and intersection over union on pixel masks; a pixel was inside an outline "
            "when its centre was, by the non-zero winding rule. A pair in which one rater said not visible scored 0."
        )
    if _has(report, "line"):
        yield (
            "Lines were compared by the Hausdorff distance from whole curve to whole curve, divided by the frame’s "
            "longer side and capped at 1. A pair in which one rater said not visible scored 1."
        )
    if any(row.skeletons for row in report.coverage):
        yield "Where a device marked a line with a mask, the mask’s skeleton was scored."
    yield "Pairs in which both said not visible were left out of these scores and counted in presence agreement."
    if report.calibrated_cases:
        yield (
            f"In the {counted(report.calibrated_cases, 'calibrated case')}, where both raters drew, the Hausdorff "
            "distance, the larger of the two length-weighted 95th percentiles and the length-weighted mean distance "
            "were measured in millimetres."
        )
    if report.accounting.unblinded:
        yield "Annotations made after their author had been shown others’ work on the same frame were left out."
    if not report.settings.blinded:
        yield "The study was not run as a blinded one."
    if report.assisted:
        yield "An outline that began as a model’s proposal was never used to score that model."


def _consensus(report: Report) -> Iterator[str]:
    share = percent(report.settings.consensus_share)
    if _has(report, "area"):
        yield f"The consensus of an area was the pixels enclosed by at least {share} of the experts analysed."
    if _has(report, "line"):
        yield (
            "The consensus of a line was the expert’s line with the least mean Hausdorff distance to the others, "
            f"provided that at least {share} drew one; its heat map counts the experts within "
            f"{report.settings.line_reach_px:g} pixels."
        )
    yield (
        f"Otherwise a structure was absent if at least {share} said not visible, and drawing it earned the worst "
        "score; with neither, there was no consensus and the case was left out."
    )
    if report.panel_size:
        yield (
            f"The effect of panel size was estimated from {RANDOM_PANELS} random panels of each size (seed "
            f"{report.settings.seed})."
        )
    if report.repeat_reads:
        yield "Only first readings entered the panel; later ones were compared with the same rater’s first."


def _statistics(report: Report) -> Iterator[str]:
    yield "Summaries pool the pairs, and SD is the sample standard deviation."
    if report.interchangeability:
        yield (
            "Interchangeability was the mean over cases of the rater’s mean disagreement with the experts less the "
            "experts’ mean disagreement with each other, disagreement being 1 − Dice or the normalised Hausdorff "
            "distance (Hu et al., J Med Imaging 2025;12:055003)."
        )
    yield (
        "Because pairs share subjects and experts, each 95% confidence interval adds the variance of the subjects’ "
        "means to a jackknife variance over the experts, and uses the t distribution with Satterthwaite’s degrees of "
        "freedom. Intervals were not adjusted for multiple comparisons."
    )
    if any(row.ci_low is not None and row.subjects < 10 for row in report.interchangeability):
        yield "An interval that rests on under ten subjects tends to be somewhat too narrow."
    if report.people.cases_without_subject:
        yield (
            f"With no subject recorded for {counted(report.people.cases_without_subject, 'case')}, each of those was "
            "taken as a subject of its own; if some share a subject, the intervals are too narrow."
        )
    margins = {"1 − Dice": report.settings.margin_dice, "Hausdorff distance": report.settings.margin_hausdorff_norm}
    if stated := [f"{margin:g} for {name}" for name, margin in margins.items() if margin]:
        yield (
            "Non-inferiority required the interval’s upper limit to lie below the prespecified margin: "
            f"{listed(stated)}."
        )
    yield f"Scores were computed with {report.software}."
