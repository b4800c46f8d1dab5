from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from app.agreement.study import Spacing
from app.web.fields import BLANK_IS_NONE, DECIMAL_COMMA, OptionalName


class ScanChange(BaseModel):
    """Only the fields that are sent change. Region, frame and practice are fixed once the study opens."""

    model_config = ConfigDict(extra="forbid")

    region: OptionalName = None
    frame: int = Field(default=0, ge=0, description="The frame to annotate, counted from 0")
    practice: bool = False
    subject: OptionalName = Field(default=None, description="A pseudonym")
    scanner: OptionalName = None
    spacing_mm: tuple[Spacing, Spacing] | None = Field(default=None, description="[x, y] per pixel")
    left_label: OptionalName = None
    right_label: OptionalName = None


class ScanOut(BaseModel):
    id: str
    key: str
    file_name: str | None = Field(description="Null while the caller is blind")
    state: str = Field(description="queued, running, done or failed")
    progress: float
    error: str | None
    case: str | None
    width: int | None
    height: int | None
    frames: int | None
    frame: int | None
    practice: bool
    region: str | None
    subject: str | None
    scanner: str | None
    spacing_mm: list[float] | None
    left_label: str | None
    right_label: str | None


class Scans(BaseModel):
    items: list[ScanOut]


class SubjectChange(BaseModel):
    group: OptionalName = None
    sex: OptionalName = None
    age: Annotated[Annotated[float, Field(gt=0, le=120)] | None, BLANK_IS_NONE, DECIMAL_COMMA] = None
    bmi: Annotated[Annotated[float, Field(ge=8, le=120)] | None, BLANK_IS_NONE, DECIMAL_COMMA] = None
