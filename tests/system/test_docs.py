"""The docs' examples run as written."""

import json
import os
import re
import subprocess
import sys

import numpy as np

from tests.support.media import image_bytes
from tests.support.site import drawn
from tests.support.studies import ROOT, box, report_of, summary


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_study_file_example():
    assert summary(report_of(json.loads(example("formats.md", "json"))), comparison="device-expert")["mean"] == 0


def test_the_device_example(site):
    picture = np.zeros((60, 80), np.uint8)
    picture[10:20, 30:70] = 255
    study = site.study([image_bytes(picture)])
    study.expert().finish(study.cases[0], nerve=drawn(box(30, 10, 70, 20)))
    given = {"URL": site.url, "TOKEN": study.seat("device")["token"], "NO_PROXY": "*"}
    subprocess.run([sys.executable, "-c", example("devices.md", "python")], env=os.environ | given, check=True)
    assert summary(study.report(), comparison="device-expert", key="nerve")["mean"] == 1
