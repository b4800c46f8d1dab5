"""Durable saves under load, over loopback: python -m benchmarks.saving [LABEL_STUDIO_PROGRAM]"""

import json
import random
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import psutil

from benchmarks.label_studio import label_studio
from benchmarks.timing import p95, show, show_limit
from tests.support.media import video
from tests.support.server import Server, wait_for
from tests.support.site import Client, ok
from tests.support.studies import circle

Save = Callable[[], None]


def outline() -> list[list[float]]:
    return circle(random.uniform(200, 400), 200, 50, 60)


def sender(port: int, authorization: str) -> Callable[[str, str, object], None]:
    """httpx would take as much of the two cores as the server does."""
    connection = HTTPConnection("127.0.0.1", port)

    def send(method: str, path: str, body: object) -> None:
        headers = {"Authorization": authorization, "Content-Type": "application/json"}
        connection.request(method, path, json.dumps(body).encode(), headers)
        response = connection.getresponse()
        content = response.read()
        assert response.status < 300, content

    return send


def saver(server: Server, token: str, cases: list[dict]) -> Save:
    send = sender(server.port, f"Bearer {token}")
    areas = [(case["id"], part["key"]) for case in cases for part in case["structures"] if part["geometry"] == "area"]

    def save() -> None:
        body = {"state": "drawn", "shapes": [{"type": "polygon", "points": outline()}]}
        send("PUT", "/api/v1/cases/{}/annotations/{}".format(*random.choice(areas)), body)

    return save


def load(savers: Sequence[Save], seconds: float, pause: float = 0) -> list[float]:
    """Each save's milliseconds. `pause` is the mean wait before each."""
    end = time.perf_counter() + seconds

    def keep_saving(save: Save) -> list[float]:
        times = []
        while (start := time.perf_counter() + random.uniform(0, 2 * pause)) < end:
            time.sleep(max(start - time.perf_counter(), 0))
            save()
            times.append(1000 * (time.perf_counter() - start))
        return times

    with ThreadPoolExecutor(len(savers)) as pool:
        return [ms for times in pool.map(keep_saving, savers) for ms in times]


def flat_out(name: str, savers: Sequence[Save], seconds: float, *, is_ours: bool = True) -> float:
    start = time.perf_counter()
    times = load(savers, seconds)
    rate, slow = len(times) / (time.perf_counter() - start), p95(times)
    target = ("250, 150 ms", rate >= 250 and slow < 150) if is_ours else ()
    show(name, f"{rate:.0f} /s, p95 {slow:.0f} ms", *target)
    return rate


def busy_meanwhile(coordinator: Client, study: str, over: threading.Event) -> None:
    """Reports and ingests, one after another."""
    draft = ok(coordinator.api("POST", "/studies", json={"name": "Uploads", "protocol": "nerve_block"})).json()["id"]
    clip = video(np.random.default_rng(0).integers(0, 99, (20, 480, 640, 3), np.uint8).repeat(10, 0), "avi", "mjpeg")
    while not over.is_set():
        ok(coordinator.api("POST", f"/studies/{draft}/scans", content=clip))
        ok(coordinator.api("GET", f"/studies/{study}/report"))
        over.wait(1)


def while_training(coordinator: Client, study: str, save: Save) -> list[float]:
    wanted = {"name": "Net", "structures": ["femoral_artery", "sartorius"], "folds": 1, "minutes": 5}
    trainings = f"/studies/{study}/trainings"
    training = f"{trainings}/{ok(coordinator.api('POST', trainings, json=wanted)).json()['id']}"
    wait_for(lambda: any(run["curve"] for run in coordinator.read(training)["runs"]), 120)
    times = load([save], 10, pause=0.05)
    ok(coordinator.api("POST", f"{training}/cancel"))
    return times


def measure(server: Server) -> float:
    access = json.loads((server.data / "demo-access.json").read_bytes())
    coordinator, study = Client(server.url, access["coordinator"]), access["study"]
    cases = Client(server.url, access["expert"]).read(f"/studies/{study}/cases")["items"]
    process = psutil.Process(server.process.pid)
    load([saver(server, access["expert"], cases)], 0.5)
    before, times = sum(process.cpu_times()[:2]), load([saver(server, access["expert"], cases)], 2)
    show_limit("A single save (median)", statistics.median(times), 10)
    show("The server's CPU time for one", f"{1000 * (sum(process.cpu_times()[:2]) - before) / len(times):.1f} ms")
    rate = flat_out("19 clients on one token", [saver(server, access["expert"], cases) for _ in range(19)], 5)
    seats = ({"kind": "device", "name": f"Load {number}"} for number in range(19))
    tokens = [ok(coordinator.api("POST", f"/studies/{study}/raters", json=seat)).json()["token"] for seat in seats]
    flat_out("19 clients on 19 tokens", [saver(server, token, cases) for token in tokens], 5)
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(busy_meanwhile, coordinator, study, over := threading.Event())
        try:
            times = load([saver(server, tokens[number % 19], cases) for number in range(200)], 25, pause=4)
        finally:
            over.set()
        working.result()
    show_limit("200 clients, a save each 4 s, with reports and ingests (p95)", p95(times), 200)
    times = while_training(coordinator, study, saver(server, access["expert"], cases))
    show("A save while a model trains: median, p95", f"{statistics.median(times):.1f} ms, {p95(times):.1f} ms")
    return rate


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), verb="demo") as server:
        print("Saving a 60-point outline")
        rate = measure(server)
    if program := next(iter(sys.argv[1:]), None) or shutil.which("label-studio"):
        with label_studio(program) as (port, authorization, annotate):
            senders = [sender(port, authorization) for _ in range(19)]
            savers = [lambda send=send: send(*annotate(outline())) for send in senders]
            peer = flat_out("Label Studio, 19 clients", savers, 10, is_ours=False)
        show("Sonaccord's rate over Label Studio's", f"{rate / peer:.0f}x")


if __name__ == "__main__":
    main()
