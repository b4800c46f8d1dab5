from app.jobs.attempt import Handler

JOBS: dict[str, Handler] = {}
