"""DOCX, with real tables and styles that a journal's template can restyle."""

import io
import re

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from markupsafe import escape

from app.reports.document import Document, Figure, Heading, Paragraph, Row, Table
from app.reports.figures.style import render

TEXT_WIDTH = Mm(176)
SHORT_TABLE = 24
RULE = '<w:{side} w:val="single" w:sz="{size}" w:color="{colour}"/>'


def write(document: Document) -> bytes:
    word = _blank_file()
    word.core_properties.title = _clean(document.title)[:250]
    word.core_properties.author = word.core_properties.comments = ""
    word.add_heading(_clean(document.title), 0)
    word.add_paragraph(_clean(document.subtitle), "Note")
    for block in document.blocks:
        if isinstance(block, Heading):
            word.add_heading(_clean(block.text), 1)
        elif isinstance(block, Paragraph):
            word.add_paragraph(_clean(block.text))
        elif isinstance(block, Figure):
            picture = word.add_paragraph()
            picture.paragraph_format.keep_with_next = True
            picture.add_run().add_picture(io.BytesIO(*render(block, "jpg" if block.cases else "png")), TEXT_WIDTH)
            _caption(word, block.number, block.caption, above=False)
        else:
            _caption(word, block.number, block.title, above=True)
            _table(word, block)
            word.add_paragraph(_clean(block.note), "Note")
    buffer = io.BytesIO()
    word.save(buffer)
    return buffer.getvalue()


def _blank_file() -> WordFile:
    word = docx.Document()
    section = word.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(17)
    word.styles["Normal"].font.name, word.styles["Normal"].font.size = "Arial", Pt(10)
    for name in ("Title", "Heading 1", "Caption"):
        word.styles[name].font.color.rgb = RGBColor(0, 0, 0)
    word.styles["Caption"].font.bold = False
    for name, space in (("Note", 4), ("TableText", 1), ("TableNumber", 1)):
        style = word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = word.styles["Normal"], Pt(8 if name == "Note" else 7.5)
        style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(space)
        style.paragraph_format.line_spacing = 1
    word.styles["TableNumber"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    return word


def _clean(text: str) -> str:
    """XML cannot hold control characters."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)


def _caption(word: WordFile, number: str, text: str, *, above: bool) -> None:
    caption = word.add_paragraph(style="Caption")
    caption.add_run(f"{number}. ").bold = True
    caption.add_run(_clean(text))
    if above:
        caption.paragraph_format.keep_with_next = True
        caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(10), Pt(3)


def _table(word: WordFile, table: Table) -> None:
    """Rows are written as XML: python-docx takes seconds to fill a table of this size cell by cell."""
    columns = len(table.columns)
    made = word.add_table(0, columns)
    made.autofit = False
    widths = _widths(table)
    for column, width in zip(made.columns, widths, strict=True):
        column.width = width

    def cell(text: str, index: int, *, bold: bool = False, stays: bool = True, properties: str = "") -> str:
        style = "TableText" if index < table.text_columns else "TableNumber"
        margins = '<w:tcMar><w:left w:w="45" w:type="dxa"/><w:right w:w="45" w:type="dxa"/></w:tcMar>'
        return (
            f'<w:tc><w:tcPr>{properties}{margins}</w:tcPr><w:p><w:pPr><w:pStyle w:val="{style}"/>'
            f"{'<w:keepNext/>' * stays}</w:pPr><w:r><w:rPr>{'<w:b/>' * bold}</w:rPr>"
            f"<w:t>{escape(_clean(text))}</w:t></w:r></w:p></w:tc>"
        )

    def add_row(cells: list[str], properties: str = "") -> None:
        made._tbl.append(
            parse_xml(f"<w:tr {nsdecls('w')}><w:trPr><w:cantSplit/>{properties}</w:trPr>{''.join(cells)}</w:tr>")
        )

    top, bottom = (RULE.format(side=side, size=6, colour="000000") for side in ("top", "bottom"))
    ruled = f"<w:tcBorders>{top}{bottom}</w:tcBorders>"
    add_row(
        [cell(name, index, bold=True, properties=ruled) for index, name in enumerate(table.columns)], "<w:tblHeader/>"
    )
    for row, following in zip(table.rows, [*table.rows[1:], None], strict=True):
        if isinstance(row, str):
            add_row(
                [
                    cell(
                        row,
                        0,
                        bold=True,
                        properties=f'<w:gridSpan w:val="{columns}"/><w:shd w:val="clear" w:fill="EEF2F4"/>',
                    )
                ]
            )
            continue
        rules = RULE.format(side="top", size=2, colour="CFD6DB") * row.starts_group + bottom * (row is table.rows[-1])
        texts = [part.text if index or row.starts_group else "" for index, part in enumerate(row.cells)]
        # A page breaks only between the groups of a long table.
        stays = len(table.rows) <= SHORT_TABLE or (isinstance(following, Row) and not following.starts_group)
        borders = f"<w:tcBorders>{rules}</w:tcBorders>"
        add_row([cell(text, index, stays=stays, properties=borders) for index, text in enumerate(texts)])


def _widths(table: Table) -> list[Mm]:
    """Numbers get the room that they need, and words share the rest."""
    rows = [row for row in table.rows if isinstance(row, Row)]
    needs = [
        2.2 + 1.42 * max(1 + max(map(len, name.split())), *(min(len(row.cells[index].text), 44) for row in rows))
        for index, name in enumerate(table.columns)
    ]
    words = table.text_columns
    room = TEXT_WIDTH.mm - sum(needs[words:])
    while sum(needs[:words]) > room:
        needs[needs.index(max(needs[:words]))] -= 1
    scale = TEXT_WIDTH.mm / sum(needs) if len(needs) > 4 else 1
    return [Mm(need * scale) for need in needs]
