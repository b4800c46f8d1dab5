"""The tables of the published protocol, and the boundary distances."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from app.agreement.pairs import IN_MM, Metric
from app.agreement.report import Level, Report, Scoped, Summary
from app.reports.content.wording import (
    DIRECTIONS,
    METRIC_NAMES,
    SHORT,
    behind,
    comparison_name,
    percent,
    scope_name,
    sections,
)
from app.reports.document import Cell, Row, Table, count, interval, number
from app.words import counted, listed

S = TypeVar("S", bound=Scoped)
ALL_LEVELS: tuple[Level, ...] = ("overall", "class", "structure")
SPREAD = ["n", "Left out", "Min", "Mean", "Median", "Max", "SD", "95% CI of mean"]


def scoped_rows(
    report: Report, rows: Sequence[S], levels: Sequence[Level], make: Callable[[S], Row]
) -> list[Row | str]:
    """Rows under their headings, with the class's or structure's name before the first of each."""
    table: list[Row | str] = []
    for heading, groups in sections(report, rows, levels):
        table.append(heading)
        for group in groups:
            for index, source in enumerate(group):
                row, name = make(source), Cell(scope_name(report, source.level, source.key))
                table.append(Row([name, *row.cells], row.behind, starts_group=index == 0))
    return table


def _spread(row: Summary) -> list[Cell]:
    numbers = map(number, (row.min, row.mean, row.median, row.max, row.sd))
    return [count(row.n), count(row.left_out), *numbers, interval(row.ci_low, row.ci_high)]


def _link(row: Summary) -> dict[str, str]:
    what = "others" if row.comparison.endswith("-consensus") else "pairs"
    return behind(what=what, metric=row.metric, rater=row.rater, level=row.level, key=row.key)


def flow(report: Report) -> Iterator[Table]:
    if any(step.left_out for step in report.flow):
        rows: list[Row | str] = [
            Row([Cell(step.label), Cell(""), count(step.count)])
            if not step.left_out
            else Row([Cell(f"– {step.label}"), count(step.count), Cell("")])
            for step in report.flow
        ]
        note = "A scan that was left out is counted once, under the first reason that applied."
        yield Table("From the uploaded scans to the cases", "Flow", ["Step", "Left out", "Remaining"], 1, rows, note)


def accounting(report: Report) -> Iterator[Table]:
    found = report.accounting
    rows: list[Row | str] = [
        Row([Cell("Possible"), count(found.possible)]),
        Row([Cell("After grouping"), count(found.possible_grouped)]),
        Row([Cell("Omitted: not answered, or not submitted"), count(found.omitted)], behind(what="omitted")),
        Row([Cell("Wrong geometry"), count(found.wrong_geometry)], behind(what="wrong_geometry")),
    ]
    if found.unblinded:
        rows.append(Row([Cell("Drawn after seeing others’ work"), count(found.unblinded)], behind(what="unblinded")))
    if found.excluded:
        rows.append(Row([Cell("Of excluded or withdrawn experts"), count(found.excluded)], behind(what="excluded")))
    rows.append(Row([Cell("Analysed"), count(found.analysed)]))
    note = f"{report.assisted:,} of those analysed began as a model’s proposal." if report.assisted else ""
    yield Table("The experts’ annotations", "Accounting", ["Annotations", "n"], 1, rows, note, number="Accounting")
    yield Table(
        "What each device and trainee answered",
        "Coverage",
        ["Rater", "Analysed", "Of which missed", "Omitted", "Wrong geometry", "Not blind", "Lines given as masks"],
        1,
        [
            Row(
                [
                    Cell(report.full_name(row.rater)),
                    *map(
                        count, (row.analysed, row.missed, row.omitted, row.wrong_geometry, row.unblinded, row.skeletons)
                    ),
                ],
                behind(what="missed", rater=row.rater) if row.missed else None,
            )
            for row in report.coverage
        ],
        "A miss is a structure that a device declares but never answered; it is scored as not visible. "
        "A line given as a mask is scored on the mask’s skeleton. " + _left_out_by_devices(report),
    )


def _left_out_by_devices(report: Report) -> str:
    notes = []
    for row in report.coverage:
        name = report.label(row.rater)
        if row.not_declared:
            structures = listed(scope_name(report, "structure", key) for key in row.not_declared)
            notes.append(f"{name} does not mark {structures}, which its rows leave out and the experts’ rows include.")
        if row.trained_on:
            cases = counted(row.trained_on, "case")
            notes.append(f"{name} is not scored on {cases} of subjects that it was trained on.")
        if row.not_run:
            notes.append(f"{name} has yet to be run on {counted(row.not_run, 'case')}, which its rows leave out.")
        if row.assisted:
            notes.append(f"{name} is not scored against the {counted(row.assisted, 'outline')} that it proposed.")
    return " ".join(notes)


def pair_tables(report: Report) -> Iterator[Table]:
    pairs = [
        row for row in report.overall + report.summaries if row.metric in SHORT and row.comparison.endswith("-expert")
    ]

    def make(row: Summary) -> Row:
        return Row([Cell(SHORT[row.metric]), Cell(comparison_name(report, row.rater)), *_spread(row)], _link(row))

    note = f"{DIRECTIONS} n counts pairs; those in which both said not visible are left out. "
    columns = ["Metric", "Comparison", *SPREAD]
    by_class = scoped_rows(report, pairs, ["overall", "class"], make)
    by_structure = scoped_rows(report, pairs, ["structure"], make)
    yield Table(
        "Agreement by class",
        "Table 1",
        ["Class", *columns],
        3,
        by_class,
        note + _left_out_by_devices(report),
        "Table 1",
    )
    yield Table("Agreement by structure", "Table 2", ["Structure", *columns], 3, by_structure, note, "Table 2")
    yield Table(
        "Structures in which each side does better",
        "Tally",
        ["Experts against", "By", "Experts better", "Rater better", "Tied", "n"],
        2,
        [
            Row(
                [Cell(report.label(row.rater)), Cell(by), *map(count, (*counts, sum(counts)))],
                starts_group=wins is row.better_mean,
            )
            for row in report.tally
            for by, wins in (("Better mean", row.better_mean), ("Smaller SD", row.smaller_sd))
            for counts in [(wins.experts, wins.rater, wins.tied)]
        ],
        "From Table 2, compared at two decimals. n counts structures.",
        "Tally",
    )


def against_consensus(report: Report) -> Table:
    rows = [
        row
        for row in report.overall + report.summaries
        if row.metric in SHORT and row.comparison.endswith("-consensus")
    ]
    statuses = [row.status for row in (*report.consensus, *report.line_consensus)]
    return Table(
        f"Against the {percent(report.settings.consensus_share)} consensus",
        "Consensus",
        ["Structure", "Metric", "Rater", *SPREAD],
        3,
        scoped_rows(
            report,
            rows,
            ALL_LEVELS,
            lambda row: Row([Cell(SHORT[row.metric]), Cell(report.label(row.rater or "")), *_spread(row)], _link(row)),
        ),
        f"{DIRECTIONS} n counts structures in cases. Of {len(statuses):,}, the consensus was present in "
        f"{statuses.count('present'):,} and absent in {statuses.count('absent'):,}, and the experts reached none in "
        f"{statuses.count('none'):,}. Left out: no consensus, or an absent structure that the rater did not "
        "draw either.",
    )


def distances(report: Report) -> Table:
    every = report.overall + report.summaries
    found = {(row.level, row.key, row.comparison, row.rater, row.metric): row for row in every}

    def cells(row: Summary, metric: Metric) -> list[Cell]:
        same = found[row.level, row.key, row.comparison, row.rater, metric]
        return [number(same.mean, 2), number(same.sd, 2)]

    def make(row: Summary) -> Row:
        numbers = [cell for metric in IN_MM for cell in cells(row, metric)]
        return Row([Cell(comparison_name(report, row.rater)), count(row.n), count(row.left_out), *numbers], _link(row))

    rows = [row for row in every if row.metric == "hausdorff_mm" and row.comparison.endswith("-expert")]
    return Table(
        "Distances between boundaries and between lines",
        "Distances",
        ["Structure", "Comparison", "n", "Left out", *(name for mm in IN_MM for name in (METRIC_NAMES[mm], "SD"))],
        2,
        scoped_rows(report, rows, ALL_LEVELS, make),
        "Means; lower is better. HD95 is the 95th-percentile Hausdorff distance, and ASSD the average "
        "symmetric surface "
        "distance. n counts pairs. Left out: either said not visible, or the case has no calibration "
        f"({report.calibrated_cases:,} of {counted(report.cases, 'case')} have one).",
    )
