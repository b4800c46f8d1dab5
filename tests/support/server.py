"""`sonaccord serve` as a real process on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("sonaccord"))


def wait_for(condition, seconds=60):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "waited in vain"
        time.sleep(min(0.02 + waited / 10, 1))  # Asking takes a core from what is waited for.
    return result


def sonaccord(*arguments, **settings):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, env=os.environ | settings)


@contextmanager
def in_mid_clip(data, server):
    """Hold the server's children still once a clip is being written, so that it cannot be finished meanwhile."""
    deadline = time.monotonic() + 60
    while not any(data.glob("quarantine/*/*/store/*")):
        assert time.monotonic() < deadline, "no clip was begun"
        time.sleep(0.01)
    readers = [each for child in psutil.Process(server.process.pid).children() for each in child.children()]
    signal_all(readers, signal.SIGSTOP)
    try:
        yield
    finally:
        signal_all(readers, signal.SIGCONT)


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class Server:
    def __init__(self, folder, *options, verb="serve", command=COMMAND, environment=None, under=()):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder, self.data, self.log = folder, folder / "data", folder / "server.log"
        self.arguments = [*under, command, verb, "--data", self.data, "--port", str(self.port), *options]
        self.settings = environment or {}
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        self.log.unlink(missing_ok=True)  # A killed server's children may still write to the old one.
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.arguments, stdout=log, stderr=log, cwd=self.folder, env=os.environ | self.settings
            )
        wait_for(lambda: "is ready" in self.printed or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.printed

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def printed(self):
        return self.log.read_text()

    @property
    def admin_link(self):
        return re.search(r"become the admin.*\n.*(/join/\w+)", self.printed)[1]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self.printed, self.printed


class Worker(Server):
    def __init__(self, web, command):
        self.folder, self.log, self.settings = web.folder, web.folder / "worker.log", web.settings
        self.arguments = [COMMAND, *command[1:], "--data", web.data]
