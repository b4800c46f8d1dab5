"""The compose file's own commands and settings, as processes on a real PostgreSQL and a real S3 server."""

import json
import os
import re
import subprocess
from types import SimpleNamespace

import numpy as np
import psycopg
import pytest

from tests.support.media import noise_png, video
from tests.support.server import Server, Worker, in_mid_clip, sonaccord
from tests.support.services import PostgreSQL, program
from tests.support.site import Client, Site, drawn, ok
from tests.support.studies import ROOT, box


def compose(**variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "--profile", "tls", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def stack(tmp_path_factory, s3):
    folder = tmp_path_factory.mktemp("compose")
    with PostgreSQL() as database:
        services = json.loads(compose(POSTGRES_PASSWORD=database.password).stdout)["services"]
        assert services["web"]["environment"] == services["worker"]["environment"]
        environment = services["web"]["environment"] | s3.new_store() | {"SONACCORD_TAKEOVER_SECONDS": "3"}
        environment["SONACCORD_DATABASE_URL"] = database.new_database()["SONACCORD_DATABASE_URL"]
        with Server(
            folder, *services["web"]["command"][2:], verb=services["web"]["command"][1], environment=environment
        ) as web:
            site = Site(web)
            with Worker(web, services["worker"]["command"]) as worker:
                yield SimpleNamespace(site=site, web=web, worker=worker, database=database, environment=environment)


def test_there_is_no_default_secret():
    assert "Set POSTGRES_PASSWORD" in compose().stderr


def test_the_images_health_check(stack):
    command = json.loads(re.search(r"HEALTHCHECK .* CMD (.*)", (ROOT / "Dockerfile").read_text())[1])
    assert sonaccord(*command[1:], SONACCORD_PORT=str(stack.web.port)).stdout == "ready\n"


def test_no_process_gives_a_stale_report_and_files_outlive_the_cache(stack):
    picture = noise_png()
    study = stack.site.study([picture])
    study.expert().finish(study.cases[0], nerve=drawn(box(0, 0, 100, 100)))
    device, token = study.device(), study.coordinator.new_token()
    for width in (100, 25, 50):
        ok(device.save(study.cases[0], "nerve", drawn(box(0, 0, width, 100))))
        for _ in range(4):  # A new connection may go to either web process.
            rows = Client(stack.site.url, token).read(f"/studies/{study.id}/report")["summaries"]
            [dice] = {row["mean"] for row in rows if (row["metric"], row["comparison"]) == ("dice", "device-expert")}
            assert dice == pytest.approx(2 * width / (100 + width))
    frame = ok(device.api("GET", f"/cases/{study.cases[0]}/frame.png")).content
    assert not (stack.web.data / "files").exists()
    for cached in (stack.web.data / "cache" / study.id).rglob("*.png"):
        cached.unlink()
    assert ok(device.api("GET", f"/cases/{study.cases[0]}/frame.png")).content == frame
    counted = re.search(
        r'requests_total{route="GET [^"]*/report",status="200"} (\d+)', stack.site.admin.get("/metrics").text
    )
    assert int(counted[1]) == 12


def test_a_dead_workers_job_is_taken_over(stack):
    study = stack.site.draft(0)
    frame = np.random.default_rng(0).integers(0, 99, (480, 640, 3), np.uint8)
    ok(study.api("POST", "/scans", content=video([np.roll(frame, n, 1) for n in range(120)], "avi", "mjpeg")))
    with in_mid_clip(stack.web.data, stack.worker):
        stack.worker.kill()
    assert study.scans()[0]["stage"] == "reading"
    stack.worker.start()  # Under a new id, as any other worker would be.
    study.wait_for_jobs()
    assert [(scan["stage"], scan["frames"]) for scan in study.check()] == [("ready", 120)]


def test_a_database_outage_is_named_and_passes(stack):
    study = stack.site.study()
    expert, answer = study.expert(), drawn(box(0, 0, 9, 9))
    ok(expert.save(study.cases[0], "vessel", answer))
    stack.database.stop()
    refused = expert.save(study.cases[0], "nerve", answer)
    assert (refused.status_code, expert.get("/healthz").status_code) == (503, 503)
    assert "cannot reach its database" in refused.json()["detail"]
    stack.database.start()
    ok(expert.save(study.cases[0], "nerve", answer))
    assert expert.answers(study.cases[0]).keys() == {"nerve", "vessel"}
    assert len(stack.site.study().cases) == 1  # The worker is back too.
    assert stack.database.password not in stack.web.printed + stack.worker.printed


def test_a_backup_moves_to_sqlite_and_back_to_postgresql(stack, s3, tmp_path):
    study = stack.site.study(2)
    for shift in (0, 7):
        study.expert().finish(study.cases[0], nerve=drawn(box(shift, 0, 50, 50)))
    source, settings = stack.web.data, stack.environment
    for step, target in enumerate([{}, stack.database.new_database() | s3.new_store()]):
        (folder := tmp_path / str(step)).mkdir()
        assert sonaccord("backup", folder / "backup", "--data", source, **settings).returncode == 0
        restoring = ("restore", folder / "backup", "--data", folder / "data")
        if url := target.get("SONACCORD_DATABASE_URL"):
            with psycopg.connect(url, password=stack.database.password):  # As a server that is still running.
                assert "Stop the server" in sonaccord(*restoring, **target).stderr
        assert sonaccord(*restoring, **target).returncode == 0
        source, settings = folder / "data", target
    with Server(folder, environment=settings) as restored:
        moved = study.on(restored)
        assert moved.report() == study.report()
        moved.expert().finish(study.cases[1])  # New rows do not collide with the restored.
    assert sonaccord("check", "--data", source, **settings).returncode == 0
