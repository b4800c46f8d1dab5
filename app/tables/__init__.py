"""The ORM classes, a file for each aggregate."""

from app.tables.accounts import Credential, Link, User
from app.tables.annotations import Annotation, Exposure, Reading, Revision
from app.tables.assessments import Assessment
from app.tables.jobs import Job
from app.tables.measurements import Measurement
from app.tables.models import Model, Overlay, Training, TrainingRun
from app.tables.reports import FrozenReport
from app.tables.scans import Case, Drop, Review, Scan, ScanName, Site, Subject
from app.tables.studies import Coordinator, Event, Rater, Study

__all__ = [
    "Annotation",
    "Assessment",
    "Case",
    "Coordinator",
    "Credential",
    "Drop",
    "Event",
    "Exposure",
    "FrozenReport",
    "Job",
    "Link",
    "Measurement",
    "Model",
    "Overlay",
    "Rater",
    "Reading",
    "Review",
    "Revision",
    "Scan",
    "ScanName",
    "Site",
    "Study",
    "Subject",
    "Training",
    "TrainingRun",
    "User",
]
