"""What every process that runs jobs does now and then. Doing it twice does no harm."""

from datetime import timedelta

from sqlalchemy import delete, select

from app.context import Context
from app.db import now
from app.scans import quarantine
from app.studies.deleting import purge
from app.tables import Credential, Study
from app.tables.server import Throttle

SCRATCH_IDLE_SECONDS = 24 * 3600


def keep_house(context: Context) -> None:
    with context.session() as session:
        past_undoing = Study.deleted_at < now() - timedelta(days=context.settings.undo_days)
        due = session.scalars(select(Study.id).where(past_undoing | Study.purging)).all()
        session.execute(delete(Throttle).where(Throttle.until < now()))
        session.execute(delete(Credential).where(Credential.expires_at < now(), Credential.user_id.is_not(None)))
        session.commit()
        quarantine.sweep(session, context.storage)
    for study_id in due:
        purge(context, study_id)
    context.storage.tidy(SCRATCH_IDLE_SECONDS)
