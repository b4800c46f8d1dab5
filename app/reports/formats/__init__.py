"""The report as a file. Each format's module is imported only when it is asked for."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from app.reports.document import Document

if TYPE_CHECKING:
    from app.reports.source import Source


@dataclass(frozen=True)
class Format:
    label: str
    media_type: str
    writer: str  # module.function, in this package.
    every_case: bool  # It tells of every case's answers, not only of those in the figures.


_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    "pdf": Format("PDF", "application/pdf", "pdf.write", every_case=False),
    "docx": Format("Word", f"{_OFFICE}.wordprocessingml.document", "word.write", every_case=False),
    "html": Format("Web page", "text/html", "web_page.write", every_case=False),
    "xlsx": Format("Excel", f"{_OFFICE}.spreadsheetml.sheet", "data.report_workbook", every_case=True),
    "csv": Format("CSV of pairs", "text/csv", "data.pairs_csv", every_case=True),
    "json": Format("JSON", "application/json", "data.report_json", every_case=True),
    "figures.zip": Format("Figures", "application/zip", "archives.figures", every_case=False),
    "masks.zip": Format("Masks and vote maps", "application/zip", "archives.masks", every_case=True),
}
# Their writers take any Document. The others take the agreement report's Source.
DOCUMENT_FORMATS = ("pdf", "docx", "html", "figures.zip")


def export(source: "Source", extension: str) -> bytes:
    if extension in DOCUMENT_FORMATS:
        from app.reports.content.compose import compose

        return document_file(compose(source), extension)
    return _writer(extension)(source)


def document_file(document: Document, extension: str) -> bytes:
    return _writer(extension)(document)


def _writer(extension: str) -> Any:
    module, function = FORMATS[extension].writer.split(".")
    return getattr(import_module(f"{__name__}.{module}"), function)
