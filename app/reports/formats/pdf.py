"""PDF, set by Typst. The document goes in as data, so no text of a user's is ever read as markup."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from app import bundled
from app.reports.document import Document, Figure
from app.reports.figures.style import render


def write(document: Document) -> bytes:
    with TemporaryDirectory() as name:
        folder = Path(name)
        blocks = []
        for block in document.blocks:
            if isinstance(block, Figure):
                file = folder / f"{block.key}.{block.compact_format}"
                file.write_bytes(*render(block, block.compact_format))
                blocks.append(asdict(block.without_picture()) | {"file": file.name})
            else:
                blocks.append(asdict(block))
        data = vars(document) | {"blocks": blocks}
        (folder / "document.json").write_text(json.dumps(data), "utf-8")
        layout = shutil.copy(bundled.ROOT / "templates/reports/document.typ", folder)
        return typst.compile(layout)
