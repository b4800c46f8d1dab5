"""The tables that go beyond the published protocol."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from app.agreement.pairs import MAIN_METRIC, higher_is_better
from app.agreement.report import Difference, Presence, Report, Spread
from app.reports.content.main_tables import ALL_LEVELS, scoped_rows
from app.reports.content.wording import DIRECTIONS, SHORT, behind, comparison_name
from app.reports.document import Cell, Row, Table, count, interval, number, number_text
from app.words import counted, name_from_key


def _differences(report: Report, rows: Sequence[Difference], *, verdicts: bool) -> list[Row | str]:
    def make(row: Difference) -> Row:
        who = report.label(row.rater) + (f" less {report.label(row.versus)}" if row.versus else "")
        verdict = {True: "Yes", False: "Not shown", None: "–"}[row.non_inferior]
        cells = [
            Cell("1 − Dice" if row.metric == "dice" else "Hausdorff"),
            Cell(who),
            *map(count, (row.cases, row.left_out, row.subjects)),
            number(row.estimate),
            interval(row.ci_low, row.ci_high),
            *([Cell(verdict)] if verdicts else []),
        ]
        return Row(cells, behind(metric=row.metric, rater=row.rater, level=row.level, key=row.key))

    return scoped_rows(report, rows, ALL_LEVELS, make)


def differences(report: Report) -> Iterator[Table]:
    columns = ["Structure", "Disagreement", "Rater", "n", "Left out", "Subjects", "Difference", "95% CI"]
    verdicts = any(row.margin for row in report.interchangeability)
    cases = "n counts cases; those without pairs on both sides are left out."
    yield Table(
        "Disagreement with the experts, less the experts’ own",
        "Interchangeability",
        columns + ["Non-inferior"] * verdicts,
        3,
        _differences(report, report.interchangeability, verdicts=verdicts),
        f"Lower is better: at 0 the rater is as close to the experts as they are to each other. {cases} "
        + ("Non-inferior: the whole interval lies below the margin." if verdicts else "No margin was set."),
    )
    yield Table(
        "Paired differences between devices",
        "Between devices",
        columns,
        3,
        _differences(report, report.device_differences, verdicts=False),
        f"Disagreement with the experts, on the structures that both mark. Below 0 the first device is better. {cases}",
    )


def presence(report: Report) -> Table:
    def make(row: Presence) -> Row:
        scores = (
            row.positive_agreement,
            row.negative_agreement,
            row.fleiss_kappa,
            row.dice_both_drew,
            row.dice_expert_drew,
        )
        cells = [Cell(comparison_name(report, row.rater)), count(row.pairs), count(row.one_drew), *map(number, scores)]
        return Row(cells, behind(metric=MAIN_METRIC[row.geometry], rater=row.rater, level=row.level, key=row.key))

    columns = ["Structure", "Comparison", "n", "Only one drew", "Positive agreement", "Negative agreement"]
    return Table(
        "Agreement on whether a structure is visible",
        "Presence",
        [*columns, "Fleiss’ kappa", "Dice where both drew", "Dice where the expert drew"],
        2,
        scoped_rows(report, report.presence, ALL_LEVELS, make),
        "Higher is better. n counts pairs, and none is left out. In the last column a miss scores 0. "
        "A dash is undefined: negative agreement and kappa are, when everyone drew.",
    )


def leave_one_out(report: Report) -> Table:
    rows: list[Row | str] = []
    for metric, group in groupby(report.leave_one_out, lambda row: row.metric):
        sign = 1 if higher_is_better(metric) else -1
        if scored := [(sign * row.mean, row) for row in group if row.mean is not None]:
            rows.append(f"{'Areas' if metric == 'dice' else 'Lines'}: {SHORT[metric]}")
            rows += [
                Row(
                    [Cell(report.label(row.rater)), count(row.n), count(row.left_out), number(row.mean)],
                    behind(what="others", metric=metric, rater=row.rater),
                )
                for _, row in sorted(scored, key=lambda pair: pair[0])
            ]
    note = f"Worst first. {DIRECTIONS} n counts structures in cases; those with no consensus are left out."
    return Table(
        "Each rater against the consensus of the other experts",
        "Leave one out",
        ["Rater", "n", "Left out", "Mean"],
        1,
        rows,
        note,
    )


def repeat_reads(report: Report) -> Table:
    rows: list[Row | str] = [
        Row(
            [
                Cell(report.label(row.rater)),
                Cell(SHORT[row.metric]),
                count(row.n),
                count(row.left_out),
                number(row.mean),
                number(row.sd),
            ],
            behind(what="repeats", metric=row.metric, rater=row.rater),
        )
        for row in report.repeat_reads
    ]
    note = f"{DIRECTIONS} n counts pairs; those that were not visible both times are left out."
    return Table(
        "Repeat reads against the rater’s own first round",
        "Repeat reads",
        ["Rater", "Metric", "n", "Left out", "Mean", "SD"],
        2,
        rows,
        note,
    )


def breakdowns(report: Report) -> Table:
    rows: list[Row | str] = []
    for by, found in groupby(report.breakdowns, lambda row: row.by):
        rows.append(f"By {by.replace('_', ' ')}")
        for _, group in groupby(found, lambda row: row.group):
            for index, row in enumerate(group):
                name = f"{row.group} ({counted(row.size, 'expert' if by == 'centre' else 'case')})"
                text = map(Cell, (name, SHORT[row.metric], comparison_name(report, row.rater)))
                cells = [*text, count(row.n), count(row.left_out), number(row.mean), number(row.sd)]
                rows.append(Row(cells, behind(metric=row.metric, rater=row.rater, by=by, group=row.group), index == 0))
    return Table(
        "Agreement by centre, scanner and subject group",
        "Breakdowns",
        ["Group", "Metric", "Comparison", "n", "Left out", "Mean", "SD"],
        3,
        rows,
        f"{DIRECTIONS} n counts pairs; a centre’s are among, or with, its own experts. Centres are coded, and those "
        "with under three experts are pooled. Groups may differ in their mix of structures, so compare with care.",
    )


def people(report: Report) -> Table:
    found = report.people

    def spread(name: str, values: Spread) -> list[Row]:
        mean, sd, low, high = (number_text(value, 1) for value in (values.mean, values.sd, values.min, values.max))
        return [Row([Cell(name), count(values.n), Cell(f"{mean} ({low} to {high}; {sd})")])] * (values.n > 0)

    def tally(name: str, n: int) -> list[Row]:
        return [Row([Cell(name), count(n), Cell("")])] * (n > 0)

    rows: list[Row | str] = ["Subjects", *tally("Subjects", found.subjects)]
    rows += tally("Cases with no subject recorded", found.cases_without_subject)
    rows += [row for sex, n in found.sex.items() for row in tally(f"Sex: {sex}", n)]
    rows += [*spread("Age, years", found.age), *spread("BMI, kg/m²", found.bmi), "Panel"]
    rows += [*tally("Experts", found.experts), *tally("Experts whose work was analysed", found.experts_with_work)]
    rows += tally("Centres", found.centres)
    rows += [row for name, n in found.qualifications.items() for row in tally(name_from_key(name), n)]
    rows += [*tally("Met the rule for eligibility", found.eligible), *tally("Did not meet it", found.not_eligible)]
    rows += [*tally("Details erased", found.erased), *tally("Trainees, compared with the panel", found.trainees)]
    note = "Centres, qualifications and eligibility are of the experts whose work was analysed." * bool(found.centres)
    return Table("Subjects and panel", "People", ["Who", "n", "Mean (min to max; SD)"], 1, rows, note)
