"""What the server asks of the scorer. Each result is small, or bytes, since it crosses between processes."""

from dataclasses import replace

from app.agreement.behind import Behind, CaseBehind, cases_behind
from app.agreement.series import Stack
from app.errors import NotFound
from app.exchange.study_file import study_file
from app.reports import formats
from app.reports.content.compose import compose
from app.reports.content.wording import METRIC_NAMES, comparison_name, scope_name
from app.reports.document import Document, Figure
from app.reports.source import Source

Shown = tuple[str, ...] | None  # The keys of the cases whose outlines a result shows; None for all.


def report_json(source: Source) -> bytes:
    return source.report.model_dump_json().encode()


def document(source: Source) -> Document:
    composed = compose(source)
    return replace(composed, blocks=[b.without_picture() if isinstance(b, Figure) else b for b in composed.blocks])


def pictured(source: Source) -> tuple[str, ...]:
    return tuple(dict.fromkeys(case for figure in compose(source).figures for case in figure.cases))


def export(source: Source, extension: str) -> tuple[bytes, Shown]:
    return formats.export(source, extension), None if formats.FORMATS[extension].every_case else pictured(source)


def whole_study(source: Source) -> bytes:
    return study_file(source.scores.study)


def figure(source: Source, key: str, extension: str | None) -> tuple[bytes, str, Shown]:
    """With its media type. No extension means whatever suits a screen."""
    from app.reports.figures.style import MEDIA_TYPES, render

    found = next((figure for figure in compose(source).figures if figure.key == key), None)
    if found is None:
        raise NotFound("The report has no such figure.")
    extension = extension or found.compact_format
    return render(found, extension)[0], MEDIA_TYPES[extension], found.cases


def behind(source: Source, cell: Behind) -> tuple[str, list[CaseBehind], dict[str, str]]:
    """A title, the cases, and the names of the structures."""
    report, cases = source.report, cases_behind(Stack(source.scores), cell)
    who = report.label(cell.rater) if cell.rater else "Experts"
    what = {
        "pairs": comparison_name(report, cell.rater),
        "others": f"{who} against the consensus",
        "repeats": f"{who} against their first round",
    }.get(cell.what, f"{who}: {cell.what.replace('_', ' ')}")
    parts = [
        cell.level and scope_name(report, cell.level, cell.key),
        cell.group,
        what,
        cell.is_score and METRIC_NAMES[cell.metric],
    ]
    return " · ".join(part for part in parts if part), cases, {row.key: row.name for row in report.structures}
