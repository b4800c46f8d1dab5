"""What the server sends out: nothing to another machine, and no secret to its log."""

import json
import re

from tests.support.dicom import dicom, speckle
from tests.support.media import numbered, video
from tests.support.server import Server, wait_for
from tests.support.services import program
from tests.support.site import PASSWORD, Client, Site, drawn, ok
from tests.support.studies import box


def test_a_whole_study_opens_no_connection_and_logs_no_secret(tmp_path):
    trace = tmp_path / "trace"
    tracer = [
        program("strace"),
        "-f",
        "-DD",
        "--seccomp-bpf",
        "-o",
        trace,
        "-e",
        "trace=bind,connect,sendto,sendmsg,sendmmsg",
        "-s",
        "0",
    ]
    with Server(tmp_path, under=tracer, environment={"SONACCORD_LOG_LEVEL": "info"}) as server:
        site = Site(server)
        study = site.study([dicom(speckle()), video([numbered(index) for index in range(3)])])
        experts, device = [study.expert(), study.expert()], study.device()
        for shift, expert in enumerate(experts):
            expert.finish(study.cases[0], nerve=drawn(box(shift, 0, 50, 50)))
        ok(device.save(study.cases[0], "nerve", drawn(box(0, 0, 40, 40))))
        study.run_model()
        ok(study.api("GET", "/report.pdf"))
        refused = Client(site.url).post("/sign-in", data={"email": PASSWORD, "password": PASSWORD})
    wait_for(lambda: f"{server.process.pid} +++" in re.sub(" +", " ", trace.read_text()))
    addressed = [line for line in trace.read_text().splitlines() if "AF_INET" in line]
    assert {re.search(r"(\w+)\(", line)[1] for line in addressed} == {"bind"}

    lines = [json.loads(line) for line in server.printed.splitlines() if line.startswith("{")]
    [last] = [line for line in lines if line.get("request_id") == refused.headers["x-request-id"]]
    assert (last["message"], last["status"]) == ("POST /sign-in", 401)
    secrets = [PASSWORD, device.seat["token"], experts[0].seat["link"], server.admin_link, *experts[0].cookies.values()]
    assert [secret for secret in secrets if secret in json.dumps(lines)] == []
