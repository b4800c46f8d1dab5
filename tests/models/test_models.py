import numpy as np
import pytest

from tests.support.media import brightness_model, image_bytes
from tests.support.server import wait_for
from tests.support.site import drawn, ok
from tests.support.studies import box, row, summary


@pytest.mark.parametrize("opens_first", [True, False])
def test_a_model_runs_over_the_cases_as_a_device(site, opens_first):
    picture = np.zeros((128, 128), np.uint8)
    picture[32:64, 32:96] = 255
    study = site.draft([image_bytes(picture), image_bytes(picture * 0)])
    if opens_first:
        study.open()
    model = ok(study.api("POST", "/models", content=brightness_model().SerializeToString())).json()
    seats = f"/models/{model['id']}/raters"
    assert "numbered 0 to 1" in study.api("POST", seats, json={"name": "M", "outputs": {"nerve": 2}}).json()["detail"]
    assert (
        "no structure ghost" in study.api("POST", seats, json={"name": "M", "outputs": {"ghost": 1}}).json()["detail"]
    )
    ok(study.api("POST", seats, json={"name": "Bright things", "outputs": {"nerve": 1}}))
    if not opens_first:
        study.open()
    expert = study.expert()
    for case in study.cases:
        expert.finish(case, nerve=drawn(box(32, 32, 64, 64)))
    wait_for(lambda: study.report()["coverage"])
    found = summary(study.report(), comparison="device-expert")
    assert (found["min"], found["max"]) == (0, pytest.approx(2 / 3, abs=0.003))
    assert {"missed": 0, "not_declared": ["vessel", "fascia"]}.items() <= row(study.report()["coverage"]).items()


def test_a_file_that_is_no_model_is_refused(site):
    study = site.draft(0)
    assert "not an ONNX file" in study.api("POST", "/models", content=b"Dear colleague").json()["detail"]
    assert not (site.server.data / "files" / study.id).exists()
