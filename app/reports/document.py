"""A document as plain data: headings, paragraphs, tables and figures. It knows nothing of any format."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # Unrounded, for spreadsheets.
    decimals: int = 0


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    behind: dict[str, str] | None = None  # The query that lists the cases behind it.
    starts_group: bool = True


@dataclass(frozen=True)
class Table:
    title: str
    sheet: str  # A short name.
    columns: list[str]
    text_columns: int  # The first few; the rest hold numbers.
    rows: list[Row | str]  # A string is a heading across the table.
    note: str = ""
    number: str = ""
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class Figure:
    key: str
    caption: str
    draw: Callable[[], "Canvas"] | None = field(repr=False)
    cases: tuple[str, ...] = ()  # Those whose annotations it shows.
    number: str = ""
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # As rendered so far, by extension.
    kind: Literal["figure"] = "figure"

    @property
    def compact_format(self) -> str:
        """Speckle is far smaller as a JPEG; a plot is sharpest as SVG."""
        return "jpg" if self.cases else "svg"

    def without_picture(self) -> "Figure":
        return replace(self, draw=None, files={})


@dataclass(frozen=True)
class Heading:
    text: str
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: Literal["paragraph"] = "paragraph"


Block = Heading | Paragraph | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: list[Block]
    spread_columns: bool = False  # Across the page, where the first would otherwise take all the spare room.

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


def in_chapters(chapters: Mapping[str, Iterable[Block]], prefix: str = "") -> list[Block]:
    """Under their headings, less empty tables and chapters. Tables and figures that have no number get the next."""
    numbers = {"table": 0, "figure": 0}
    blocks: list[Block] = []
    for heading, chapter in chapters.items():
        filled = [b for b in chapter if not isinstance(b, Table) or any(isinstance(row, Row) for row in b.rows)]
        blocks += [Heading(heading)] * bool(filled)
        for block in filled:
            if isinstance(block, Table | Figure) and not block.number:
                numbers[block.kind] += 1
                block = replace(block, number=f"{block.kind.title()} {prefix}{numbers[block.kind]}")
            blocks.append(block)
    return blocks


def number_text(value: float | None, decimals: int = 3) -> str:
    return "–" if value is None else f"{value:z,.{decimals}f}".replace("-", "−")


def number(value: float | None, decimals: int = 3) -> Cell:
    return Cell(number_text(value, decimals), value, decimals)


def count(value: int | None) -> Cell:
    return number(value, 0)


def interval(low: float | None, high: float | None, decimals: int = 3) -> Cell:
    return Cell("–" if low is None else f"{number_text(low, decimals)} to {number_text(high, decimals)}")
