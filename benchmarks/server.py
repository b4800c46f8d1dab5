"""What the demo's users wait for, over loopback: python -m benchmarks.server"""

import json
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

import psutil

from benchmarks.timing import median_seconds, p95, show, show_limit
from tests.support.server import Server, sonaccord
from tests.support.site import Client, drawn, ok
from tests.support.studies import circle


def save_something(client: Client, cases: list[dict]) -> float:
    """Milliseconds to save a new 60-point outline."""
    case = random.choice(cases)
    key = next(structure["key"] for structure in case["structures"] if structure["geometry"] == "area")
    answer = drawn({"type": "polygon", "points": circle(random.uniform(200, 400), 200, 50, 60)})
    return 1000 * median_seconds(lambda: ok(client.save(case["id"], key, answer)), 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with Server(Path(folder), verb="demo") as server:
            print("The demo study: 19 experts, a device, 30 cases")
            show_limit("First start, with making the demo", time.perf_counter() - start, 20, "s")
            server.stop()
            show_limit("A restart", median_seconds(server.start, 1), 2, "s")
            time.sleep(4)  # Until every queue has been polled.
            idle = psutil.Process(server.process.pid)
            memory = sum(each.memory_info().rss for each in [idle, *idle.children(recursive=True)])
            show_limit("Idle memory after it", memory / 10**6, 130, "MB")
            show_limit("sonaccord --help", median_seconds(lambda: sonaccord("--help")), 0.3, "s")
            measure(server)


def measure(server: Server) -> None:
    access = json.loads((server.data / "demo-access.json").read_bytes())
    coordinator, expert, device = (Client(server.url, access[key]) for key in ("coordinator", "expert", "device"))
    study = f"/studies/{access['study']}"
    cases = expert.read(f"{study}/cases")["items"]

    def fetch(path: str, repeats: int = 1) -> float:
        return median_seconds(lambda: ok(coordinator.get(path)), repeats)

    def after_a_change(path: str) -> float:
        save_something(device, cases)
        return 1000 * fetch(path)

    show("First report after a restart", f"{fetch(f'/api/v1{study}/report'):.2f} s")
    after_a_change(f"/api/v1{study}/report")  # The device's first answer brings it into every case.
    for name, path in (("JSON", f"/api/v1{study}/report"), ("page", f"{study}/report")):
        times = [after_a_change(path) for _ in range(30)]
        show_limit(f"Report after one annotation changes, {name} (median)", statistics.median(times), 200)
    for extension in ("pdf", "docx", "html", "xlsx", "csv", "figures.zip", "masks.zip"):
        after_a_change(f"/api/v1{study}/report")
        first, again = (fetch(f"/api/v1{study}/report.{extension}") for _ in range(2))
        show(f"Export {extension}: after a change, then again", f"{first:.2f} s, {again:.2f} s")
    slowest = max((fetch(study + tab, 5), tab) for tab in ("", "/protocol", "/scans", "/people", "/devices", "/cases"))
    show(f"The slowest of the other pages ({slowest[1] or 'overview'})", f"{1000 * slowest[0]:.0f} ms")

    quiet = [save_something(expert, cases) for _ in range(300)]
    show("A save: median, p95", f"{statistics.median(quiet):.1f} ms, {p95(quiet):.1f} ms")
    exporting = threading.Thread(target=lambda: [fetch(f"/api/v1{study}/report.pdf") for _ in range(2)])
    exporting.start()
    busy = []
    while exporting.is_alive():
        busy.append(save_something(expert, cases))
    show("The same while PDFs are scored and drawn", f"{statistics.median(busy):.1f} ms, {p95(busy):.1f} ms")


if __name__ == "__main__":
    main()
