"""Who left the panel, and what else a reader must know of how it was run."""

from collections.abc import Iterator

from app.agreement.report import Report
from app.reports.document import Cell, Row, Table, count
from app.words import counted, listed


def approvals(report: Report) -> Iterator[str]:
    stated = {"Ethics approval": report.ethics, "Registration": report.registration}
    if line := " ".join(f"{what}: {text.rstrip('.')}." for what, text in stated.items() if text):
        yield line


def departures(report: Report) -> Table:
    rows: list[Row | str] = [
        Row(
            [
                *map(Cell, (row.label, row.kind.title(), row.how.title(), row.reason)),
                Cell("Kept" if row.work_counts else "Left out"),
                count(row.submitted),
            ]
        )
        for row in report.departures
    ]
    columns = ["Rater", "Seat", "Outcome", "Reason", "Their work", "Cases submitted"]
    return Table("Withdrawals and exclusions", "Departures", columns, 5, rows)


def reopened(report: Report) -> Iterator[str]:
    if report.reopened_unblinded:
        whose = "; ".join(f"{report.label(row.rater)}: {listed(row.cases)}" for row in report.reopened_unblinded)
        total = sum(len(row.cases) for row in report.reopened_unblinded)
        yield (
            f"{counted(total, 'case was', 'cases were')} reopened after the rater had been shown an overlay or "
            f"others’ work in this study ({whose})."
        )


def panel_methods(report: Report) -> Iterator[str]:
    people = report.people
    if people.eligibility_rule:
        yield f"An expert was eligible if they stated {people.eligibility_rule}."
        if people.not_eligible:
            yield f"{counted(people.not_eligible, 'expert')} who did not meet this remained on the panel."
    if report.settings.order == "per_rater":
        yield f"Each rater took the cases in their own random order (seed {report.settings.seed})."
    if report.accounting.excluded:
        yield "The work of experts who were excluded, or who withdrew it, was left out of every score."
    if report.assessment_coverage:
        yield (
            "Assessors judged each device’s overlay apart from the drawing. Their answers were pooled by structure "
            "and by region, without the blanks."
        )
    if report.assessor_agreement:
        yield "Their agreement was measured by Krippendorff’s alpha (nominal, or interval for a scale) and Gwet’s AC1."
