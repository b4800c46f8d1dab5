"""All that an export is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from app.agreement.report import Report
from app.agreement.scoring import Scores


@dataclass(frozen=True, eq=False)
class Source:
    report: Report
    scores: Scores  # For what the report does not hold: single pairs and outlines.
    frames: Mapping[str, Path] = field(default_factory=dict)  # Each case's still; a study file has none.
    provenance: str = ""
