"""`sonaccord score`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from app.agreement.report import Report
from app.agreement.reporting import build_report
from app.agreement.scoring import score_study
from app.agreement.study import Study
from app.cli.output import extension_of, plain_console
from app.errors import Problem
from app.exchange.mask_folder import read_mask_folder
from app.exchange.mask_objects import Foreground
from app.exchange.study_file import read_study_file
from app.reports.content.summary import opening
from app.reports.content.wording import SHORT, comparison_name, scope_name
from app.reports.document import number_text
from app.reports.formats import FORMATS, export
from app.reports.source import Source
from app.words import listed


def run_score(
    path: Path, *, as_json: bool, outputs: Sequence[Path], devices: Sequence[str], foreground: Foreground | None
) -> None:
    extensions = [extension_of(output, path, FORMATS) for output in outputs]
    scores = score_study(_read(path, devices, foreground))
    source = Source(build_report(scores), scores)
    for output, extension in zip(outputs, extensions, strict=True):
        output.write_bytes(export(source, extension))
    if as_json:
        sys.stdout.buffer.write(export(source, "json") + b"\n")
    else:
        _print_summary(source.report)


def _read(path: Path, devices: Sequence[str], foreground: Foreground | None) -> Study:
    if path.is_dir():
        return read_mask_folder(path, devices, foreground)
    if path.exists() and (devices or foreground):
        raise Problem(f"{path}: --device and --foreground are for a folder of masks; a study file says both itself.")
    return read_study_file(path)


def _print_summary(report: Report) -> None:
    from rich.table import Column, Table

    console = plain_console()
    for paragraph in opening(report):
        console.print(paragraph, end="\n\n")
    numbers = (Column(name, justify="right", no_wrap=True) for name in ("n", "Left out", "Mean", "Median", "Min"))
    table = Table("Class", "Metric", "Comparison", *numbers, box=None, padding=(0, 1, 0, 0))
    for row in sorted(report.summaries, key=lambda row: row.key):
        if row.level == "class" and row.metric in SHORT and row.comparison.endswith("-expert"):
            names = (scope_name(report, row.level, row.key), SHORT[row.metric], comparison_name(report, row.rater))
            table.add_row(
                *names, f"{row.n:,}", f"{row.left_out:,}", *(number_text(v, 4) for v in (row.mean, row.median, row.min))
            )
    if table.rows:
        console.print(table)
    if coded := [
        f"{row.label} is {row.key}" for row in report.raters if row.kind != "device" and row.label != row.key.upper()
    ]:
        console.print(f"\nIn the report, {listed(coded)}.")
