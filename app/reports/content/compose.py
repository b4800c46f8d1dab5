"""The agreement report, in reading order."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import count

from app.reports.content import further_tables, illustrations, main_tables, panel_tables
from app.reports.content.assessment_tables import AssessmentTables
from app.reports.content.assessment_wording import assessment_summary
from app.reports.content.methods import methods
from app.reports.content.summary import opening
from app.reports.document import Block, Document, Figure, Heading, Paragraph, Row, Table
from app.reports.source import Source


# Keeping the last document keeps its rendered figures, which the page and most formats share.
@lru_cache(maxsize=1)
def compose(source: Source) -> Document:
    report, study = source.report, source.scores.study
    chapters: dict[str, Iterable[Block]] = {
        "Summary": map(
            Paragraph, [*opening(report), *assessment_summary(report, study), *panel_tables.approvals(report)]
        ),
        "What was analysed": [
            *main_tables.flow(report),
            *main_tables.accounting(report),
            *map(Paragraph, panel_tables.reopened(report)),
            panel_tables.departures(report),
            further_tables.people(report),
        ],
        "Agreement": [*main_tables.pair_tables(report), main_tables.against_consensus(report)],
        "Clinical assessment": AssessmentTables(report, study),
        "Figures": illustrations.of_annotations(source),
        "Interchangeability": [*illustrations.forest(report), *further_tables.differences(report)],
        "Distances and presence": [main_tables.distances(report), further_tables.presence(report)],
        "The raters": [
            *illustrations.of_raters(report),
            further_tables.leave_one_out(report),
            further_tables.repeat_reads(report),
            *illustrations.panel_size(report),
            further_tables.breakdowns(report),
        ],
        "Methods": map(Paragraph, methods(report)),
    }
    # The protocol's own tables and figures keep their numbers; the others are supplementary.
    numbers = {Table: count(1), Figure: count(1)}
    blocks: list[Block] = []
    for heading, chapter in chapters.items():
        filled = [b for b in chapter if not isinstance(b, Table) or any(isinstance(row, Row) for row in b.rows)]
        blocks += [Heading(heading)] * bool(filled)
        for block in filled:
            if isinstance(block, Table | Figure) and not block.number:
                block = replace(block, number=f"{block.kind.title()} S{next(numbers[type(block)])}")
            blocks.append(block)
    subtitle = " · ".join(filter(None, ["Agreement report", report.software, source.provenance]))
    return Document(report.name, subtitle, blocks)
