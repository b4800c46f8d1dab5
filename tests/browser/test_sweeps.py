import math

import pytest
from playwright.sync_api import expect

from tests.support.dicom import region
from tests.support.server import wait_for
from tests.support.site import drawn, ok
from tests.support.studies import ROOT, box
from tests.support.sweeps import dice, phantom, sweep_file, tracing_study
from tests.support.tablet import arc, choose


@pytest.fixture(scope="module")
def study(site):
    unequal = region(0, 0, 319, 239, 0.08, PhysicalDeltaY=0.006)
    return tracing_study(site, sweep_file("P1", regions=[unequal]), sweep_file("P2"))


def on_frame(tablet, number):
    tablet.says(f"{number + 1} / 30", "#frame-count")
    expect(tablet.page.locator("#stage")).not_to_contain_class("watching", timeout=20_000)


def test_from_sweeps_to_the_report(site, study, new_tablet):
    sweep, expert, truth = study.sweeps[0], study.expert(), phantom()[0].outline
    tablet = new_tablet(site, device_scale_factor=2)
    page = tablet.page
    tablet.sign_in_as(expert)
    page.goto(f"{tablet.url}/studies/{study.id}/read")
    page.get_by_role("link", name="Trace scan-001").click()
    tablet.press("Start drawing")
    on_frame(tablet, 0)
    tablet.draw(truth(0)[::2])
    tablet.says("1 of 40 frames", "#case-title")
    page.select_option("#step", "10")
    tablet.press("Go on")
    tablet.says("Accept or correct", "#prompt")
    assert list(sweep.answers(expert)) == [0]
    tablet.press("Accept$")
    tablet.says("2 of 40 frames", "#case-title")
    page.select_option("#level", "inlet")
    expect(page.locator(".mark")).to_have_count(3, timeout=20_000)
    tablet.saved()
    carried = sweep.answers(expert)[10]
    assert (carried["origin"]["began_as"], dice(carried["shapes"], truth(10)) > 0.85) == ("carried", True)

    page.get_by_role("link", name="Area", exact=True).click()
    tablet.says("Frame 1 of 30 · ", "#reading")
    plot = page.locator("#plot").bounding_box()
    page.locator("#plot").click(position={"x": 52 + (plot["width"] - 68) * 10 / 29 + 6, "y": 80})
    tablet.says("Frame 11 of 30", "#reading")
    tablet.says("mm²", "#reading")

    wrist = sweep.place()
    ok(study.api("PATCH", f"/wrists/{wrist['id']}", json={"diagnosis": "patient"}))
    page.get_by_role("link", name="Measure", exact=True).click()
    page.get_by_role("link", name="Measure the next").click()
    tablet.says("How to measure", "#help-dialog[open]")
    tablet.press("Start drawing")
    for name in ("1 of 3", "2 of 3"):
        tablet.says(name, "#case-title")
        on_frame(tablet, 10)
        tablet.says("Draw round", "#prompt")
        tablet.draw(arc(150, 100, 40, 22, stop=358, points=60))
        tablet.says("Drawn", "#checklist")
        assert "mm²" not in page.inner_text("#room")
        tablet.press("Record")
    tablet.says("3 of 3", "#case-title")
    assert sweep.wrist()["means_mm2"][0] == pytest.approx(math.pi * 40 * 0.08 * 22 * 0.06, rel=0.01)

    tablet.sign_in_as(study.coordinator)
    page.goto(f"{tablet.url}/studies/{study.id}/wrists")
    page.get_by_label(f"Pronator quadratus of {wrist['subject']}").fill("6,6")
    page.keyboard.press("Tab")
    tablet.says("2.01", "#wrists")
    page.get_by_role("link", name="Statistics").click()
    expect(page.locator("#report")).to_contain_text("2 were outlined without assistance and 1 typed", timeout=90_000)

    page.get_by_role("link", name="analyse a table").click()
    choose(page, "input[type=file]", ROOT / "tests/reference/carpal-tunnel.csv")
    expect(page.locator("#report")).to_contain_text("Of 56 wrists", timeout=90_000)
    page.get_by_text("Covariates", exact=True).click()
    page.get_by_label("Bins of Height").fill("at 170")
    tablet.press("Work it out again")
    expect(page.locator("#report")).to_contain_text("Height 170 or more", timeout=90_000)
    with page.expect_download() as saved:
        tablet.press("CSV")
    assert len(saved.value.path().read_text().splitlines()) == 57


def test_strokes_on_a_sweep_outlive_the_connection_and_the_page(site, study, new_tablet):
    sweep, expert = study.sweeps[1], study.expert()
    ok(expert.api("POST", f"/studies/{study.id}/briefed"))
    ok(sweep.save(expert, 0, drawn(box(120, 60, 180, 100))))
    tablet = new_tablet(site)
    page = tablet.page
    tablet.sign_in_as(expert)
    page.goto(f"{tablet.url}{sweep.path}/trace")
    on_frame(tablet, 0)
    page.keyboard.press("ArrowRight")
    on_frame(tablet, 1)
    tablet.press("Carry")
    tablet.says("Accept or correct", "#prompt")
    page.route("**/annotations/*", lambda route: route.abort())
    tablet.draw(arc(60, 180, 20, points=16))  # Far from the proposal, so in its place.
    tablet.says("Offline")
    page.reload()
    on_frame(tablet, 1)
    tablet.draw(arc(250, 180, 20, points=16))
    tablet.says("2 parts", "#checklist")
    assert list(sweep.answers(expert)) == [0]

    page.goto("about:blank")
    page.unroute_all()
    page.goto(f"{tablet.url}{study.sweeps[0].path}/trace")
    kept = wait_for(lambda: sweep.answers(expert).get(1))
    assert (len(kept["shapes"]), kept["origin"]["began_as"]) == (2, "carried")

    on_frame(tablet, 0)
    ok(study.sweeps[0].save(expert, 0, drawn(box(10, 10, 40, 40))))
    tablet.draw(arc(250, 180, 20, points=16))
    tablet.press("Keep the other version")
    tablet.says(f"{900 * 0.08 * 0.06:.1f} mm²", "#checklist")
