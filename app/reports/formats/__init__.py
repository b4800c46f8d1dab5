"""The report as a file. Each format's module is imported only when it is asked for."""

from dataclasses import dataclass
from importlib import import_module

from app.reports.source import Source


@dataclass(frozen=True)
class Format:
    label: str
    media_type: str
    writer: str  # module.function, in this package.
    shows: str  # Whose outlines a reader of it has seen: those in the "figures", "all" or "none".


_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    "pdf": Format("PDF", "application/pdf", "pdf.write", "figures"),
    "docx": Format("Word", f"{_OFFICE}.wordprocessingml.document", "word.write", "figures"),
    "html": Format("Web page", "text/html", "web_page.write", "figures"),
    "xlsx": Format("Excel", f"{_OFFICE}.spreadsheetml.sheet", "workbook.write", "none"),
    "csv": Format("CSV of pairs", "text/csv", "data.pairs_csv", "none"),
    "json": Format("JSON", "application/json", "data.report_json", "none"),
    "figures.zip": Format("Figures", "application/zip", "archives.figures", "figures"),
    "masks.zip": Format("Masks and vote maps", "application/zip", "archives.masks", "all"),
}


def export(source: Source, extension: str) -> bytes:
    module, function = FORMATS[extension].writer.split(".")
    return getattr(import_module(f"{__name__}.{module}"), function)(source)
