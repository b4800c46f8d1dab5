"""Running queued jobs inside the server."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from dbos import DBOS
from sqlalchemy import update

from app.context import Context
from app.errors import Problem
from app.jobs.isolation import stopping
from app.jobs.queue import APPLICATION, WORKFLOW, WORKFLOW_VERSION, Kind
from app.tables import Job

# Given its target's id, a handler yields progress from 0 to 1. After a crash it runs again from the start.
Handler = Callable[[Context, str], Iterator[float]]

MAX_ATTEMPTS = 3
AT_ONCE: dict[Kind, int] = {
    "sort": 1,
    "ingest": 2,
    "sample": 1,
    "transfer": 1,
    "inference": 1,
    "overlay": 1,
    "training": 1,
    "fold": 1,
    "freeze": 1,
    "sub_study": 1,
    "model_areas": 1,
}
log = logging.getLogger(__name__)


@contextmanager
def running_jobs(context: Context, handlers: Mapping[str, Handler]) -> Iterator[None]:
    stopping.clear()
    DBOS(
        config={
            "name": APPLICATION,
            "system_database_url": context.engine.url.render_as_string(),
            "system_database_engine": context.engine,
            "application_version": WORKFLOW_VERSION,
            "executor_id": "server",
            "log_level": "ERROR",
        }
    )

    @DBOS.step()
    def attempt(job_id: str) -> None:
        _attempt(context, handlers, job_id)

    @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=20)
    def run_job(job_id: str) -> None:
        attempt(job_id)

    DBOS.launch()
    try:
        for kind, at_once in AT_ONCE.items():
            DBOS.register_queue(kind, worker_concurrency=at_once, polling_interval_sec=0.1)
        yield
    finally:
        stopping.set()
        DBOS.destroy(destroy_registry=True)


def _attempt(context: Context, handlers: Mapping[str, Handler], job_id: str) -> None:
    def record(**values: Any) -> None:
        with context.session() as session:
            session.execute(update(Job).where(Job.id == job_id).values(**values))
            session.commit()

    with context.session() as session:
        job = session.get(Job, job_id)
    if job is None or job.is_finished:
        return
    try:
        if job.attempts >= MAX_ATTEMPTS:
            raise Problem(f"The server stopped {MAX_ATTEMPTS} times during this job, so it was given up.")
        record(state="running", attempts=job.attempts + 1)
        recorded_at = time.monotonic()
        for progress in handlers[job.kind](context, job.target_id):
            if time.monotonic() - recorded_at > 0.3:
                record(progress=progress)
                recorded_at = time.monotonic()
        record(state="done", progress=1)
    except Problem as problem:
        record(state="failed", error=problem.detail)
    except Exception:
        log.exception("The %s job %s failed", job.kind, job.id)
        record(state="failed", error="Something went wrong in the server. Its log has the details.")
