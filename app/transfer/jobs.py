from app.jobs.runner import Handler

JOBS: dict[str, Handler] = {}
