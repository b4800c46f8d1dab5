"""The clinical assessment's numbers as text: in a cell, in a note and in the summary."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal

from app.agreement.assessment_rows import AnswerCounts
from app.agreement.questions import Question
from app.agreement.report import Report
from app.agreement.study import Study
from app.words import counted

SCORE = "Mean (min-max; SD)"
SHARES = "Shares read % (count/answers); a blank answer is left out of both."


def _tenths(value: float) -> str:
    """Halves go up, as they do by hand: 1 of 16 is 6.3."""
    return str(Decimal(str(value)).quantize(Decimal("0.1"), ROUND_HALF_UP))


def share_text(part: int, whole: int) -> str:
    return f"{_tenths(100 * part / whole) if whole else '–'} ({part}/{whole})"


def cells_of(question: Question, row: AnswerCounts | None) -> dict[str, str]:
    """By column. With no row, the question was not asked there."""
    if question.type != "scale":
        return {
            column: share_text(sum(row.counts[key] for key in keys), row.n) if row else ""
            for column, keys in question.columns.items()
        }
    if row is None or row.mean is None:
        return {SCORE: "–" if row else ""}
    return {SCORE: f"{_tenths(row.mean)} ({row.min:g}-{row.max:g}; {'–' if row.sd is None else _tenths(row.sd)})"}


def coverage_notes(report: Report) -> Iterator[str]:
    for row in report.assessment_coverage:
        gaps = {
            "not yet submitted": row.pending,
            "left out": row.left_out,
            "imported from a spreadsheet": row.imported,
            "made before the device last changed its answer": row.outdated,
        }
        stated = "".join(f"; {n:,} {what}" for what, n in gaps.items() if n)
        assessments, clips = counted(row.analysed, "assessment"), counted(row.clips, "clip")
        yield f"{row.label}: {assessments} of {clips} by {counted(row.assessors, 'assessor')} analysed{stated}."


def assessment_summary(report: Report, study: Study) -> Iterator[str]:
    """For each device, the first question about structures and the first scale."""
    questions = study.questionnaire.questions
    firsts = [
        next((q for q in questions if q.per == "structure"), None),
        next((q for q in questions if q.type == "scale"), None),
    ]
    for coverage in report.assessment_coverage:
        found = {row.question: row for row in report.assessments_overall if row.device == coverage.device and row.n}
        sentences = [
            f"{counted(coverage.assessors, 'assessor')} judged the overlay of {coverage.label} on "
            f"{counted(coverage.clips, 'clip')} (Table 3)."
        ]
        for question in {each.key: each for each in firsts if each and each.key in found}.values():
            row = found[question.key]
            column, text = next(iter(cells_of(question, row).items()))
            if question.type == "scale":
                sentences.append(
                    f"{question.name}: mean {_tenths(row.mean or 0)} of 10, from {counted(row.n, 'answer')}."
                )
            else:
                sentences.append(f"{question.name}: {column.lower()} in {text.replace(' ', '% ', 1)}.")
        yield " ".join(sentences)
