"""A real PostgreSQL and a real S3 server, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.support.server import wait_for
from tests.support.studies import ROOT


def program(name):
    places = [str(ROOT / ".tools/bin"), *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    return shutil.which(name, path=os.pathsep.join([*places, os.environ["PATH"]])) or pytest.skip(
        f"{name} is not installed"
    )


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class PostgreSQL:
    password = "a p@ss/word"

    def __enter__(self):
        initdb, self.folder, [self.port] = program("initdb"), Path(tempfile.mkdtemp()), free_ports(1)
        (self.folder / "password").write_text(self.password)
        self.as_user = {"user": "nobody"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        if self.as_user:
            shutil.chown(self.folder, "nobody")
        options = ["--username=sonaccord", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--encoding=UTF8"]
        subprocess.run([initdb, "data", *options], cwd=self.folder, check=True, capture_output=True, **self.as_user)
        self.start()
        return self

    def _control(self, *arguments):
        command = [program("pg_ctl"), "--pgdata=data", "--log=log", "--wait", *arguments]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.as_user)

    def start(self):
        self._control("start", "-o", f"-h 127.0.0.1 -p {self.port} -k '' -c max_connections=300")

    def stop(self):
        self._control("stop", "--mode=immediate")

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        """The settings for it."""
        name, server = f"db{secrets.token_hex(4)}", f"postgresql://sonaccord@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", password=self.password, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return {"SONACCORD_DATABASE_URL": f"{server}/{name}", "SONACCORD_DATABASE_PASSWORD": self.password}


class SeaweedFS:
    def __init__(self, folder):
        self.folder, self.secret = folder, secrets.token_hex(16)

    def __enter__(self):
        names = [f"{part}.port{grpc}" for part in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        options = [f"-{name}={port}" for name, port in ports.items()]
        options += [
            "-ip=127.0.0.1",
            "-dir=.",
            "-s3",
            "-s3.port.iceberg=0",
            "-master.telemetry=false",
            "-master.peers=none",
        ]
        options += ["-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=0"]
        keys = {"AWS_ACCESS_KEY_ID": "sonaccord", "AWS_SECRET_ACCESS_KEY": self.secret}
        with (self.folder / "weed.log").open("w") as log:
            command = [program("weed"), "server", *options]
            self.process = subprocess.Popen(command, cwd=self.folder, env=keys, stdout=log, stderr=log)
        self.url, filer = (f"http://127.0.0.1:{ports[name]}" for name in ("s3.port", "filer.port"))

        def has_bucket():
            try:
                made = httpx.put(f"{filer}/buckets/studies/ready", content=b"x" * 2000, trust_env=False)
                return made.is_success and httpx.get(self.url, trust_env=False).status_code == 403
            except httpx.TransportError:
                return False

        wait_for(has_bucket, 120)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def new_store(self):
        """The settings for it."""
        values = {"ENDPOINT": self.url, "BUCKET": f"studies/{secrets.token_hex(4)}", "ACCESS_KEY": "sonaccord"}
        return {f"SONACCORD_S3_{name}": value for name, value in (values | {"SECRET_KEY": self.secret}).items()}
