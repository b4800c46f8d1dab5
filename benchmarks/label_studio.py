"""Label Studio as pip installs it, on loopback, with all that would call home switched off."""

import os
import random
import secrets
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx

from tests.support.server import wait_for
from tests.support.services import free_ports

LABELS = (
    '<View><Image name="image" value="$image"/>'
    '<PolygonLabels name="label" toName="image"><Label value="Nerve"/></PolygonLabels></View>'
)
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
}


@contextmanager
def label_studio(program: str) -> Iterator[tuple[int, str, Callable[[list[list[float]]], tuple[str, str, object]]]]:
    """Its port, an Authorization header, and the request that saves an outline."""
    [port], token = free_ports(1), secrets.token_hex(20)
    account = ["--username", "bench@example.test", "--password", token, "--user-token", token]
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port), *account]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([*command, "--data-dir", folder], env=os.environ | OFFLINE, **quiet)
        try:
            headers = {"Authorization": f"Token {token}"}
            client = httpx.Client(base_url=f"http://127.0.0.1:{port}/api", headers=headers, trust_env=False, timeout=60)
            wait_for(lambda: _answers(client), 300)
            project = (
                client.post("projects/", json={"title": "Bench", "label_config": LABELS}).raise_for_status().json()
            )
            task = {"project": project["id"], "data": {"image": "/none.png"}}
            tasks = [client.post("tasks/", json=task).raise_for_status().json()["id"] for _ in range(30)]

            def annotate(points: list[list[float]]) -> tuple[str, str, object]:
                value = {"points": [[x / 6.4, y / 4.8] for x, y in points], "polygonlabels": ["Nerve"]}
                result = {"type": "polygonlabels", "from_name": "label", "to_name": "image", "value": value}
                return "POST", f"/api/tasks/{random.choice(tasks)}/annotations/", {"result": [result]}

            yield port, headers["Authorization"], annotate
        finally:
            process.terminate()
            process.wait()


def _answers(client: httpx.Client) -> bool:
    try:
        return client.get("projects/").is_success
    except httpx.TransportError:
        return False
