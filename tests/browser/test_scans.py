"""From a USB stick's folder to checked, calibrated and sampled cases, in the browser."""

import pytest
from playwright.sync_api import expect

from tests.support.media import pixels_of, with_scale
from tests.support.tablet import choose


def on_board(page, width, *points):
    box = page.locator("[data-board]").bounding_box()
    return [(box["x"] + x * box["width"] / width, box["y"] + y * box["width"] / width) for x, y in points]


def test_a_folder_is_blanked_grouped_calibrated_reviewed_and_sampled(site, new_tablet, tmp_path):
    for patient in ("17", "18", "19"):
        (tmp_path / "usb/Axillary" / patient).mkdir(parents=True)
        (tmp_path / "usb/Axillary" / patient / "scan.png").write_bytes(with_scale())
    (tmp_path / "details.csv").write_text("Patient;Age\n017;44\n")
    study, desk = site.draft(0, "nerve_block"), new_tablet(site)
    page, here = desk.page, f"{desk.url}/studies/{study.id}"
    desk.sign_in_as(study.coordinator)
    page.goto(f"{here}/scans")
    choose(page, "#folder", tmp_path / "usb")
    expect(page.locator("#state")).to_contain_text("3 scans to check")

    page.goto(f"{here}/check")
    start, end = on_board(page, 400, (10, 10), (110, 30))
    desk.pen_event("mousePressed", start)
    desk.pen_event("mouseMoved", end)
    desk.pen_event("mouseReleased", end)
    page.get_by_label("Read each patient").select_option("folder-3")
    expect(page.locator("[data-subject]:checked")).to_have_count(3)
    desk.press("No names show")
    expect(page.locator(".thumbnail")).to_have_count(3)
    for scan in study.scans():
        frame = pixels_of(study.coordinator.api("GET", f"/cases/{scan['case']}/frame.png").content)
        assert (frame[11:29, 11:109].max(), frame[33:, :300].min(), scan["region"]) == (0, 30, "axillary")

    page.goto(f"{here}/scans/{scan['id']}")
    for mark in on_board(page, 400, (365, 40), (365, 240)):
        page.mouse.click(*mark)
    page.get_by_label("Distance between").fill("2,0")
    desk.press("Set the scale")
    expect(page.locator("#scale")).to_contain_text("Also set for scan-001, scan-002")
    desk.press("Save")
    page.wait_for_url("**?saved")
    assert [scan["spacing_mm"][1] for scan in study.scans()] == pytest.approx([0.1] * 3, rel=0.005)

    page.goto(f"{here}/subjects")
    choose(page, "input[type=file]", tmp_path / "details.csv")
    desk.press("Import 1 row")
    expect(page.get_by_label(f"Age of {study.scans()[0]['subject']}")).to_have_value("44")

    page.goto(f"{here}/pool")
    desk.press("Be a reviewer")
    page.get_by_role("link", name="Review scans").click()
    for done, atypical in enumerate(["No", "Yes", "No"]):
        expect(page.locator(".title")).to_contain_text(f"{done} reviewed")
        page.wait_for_load_state()
        page.get_by_label("Yes").first.check()
        page.get_by_label(atypical, exact=True).last.check()
        desk.press("Save and go on")
    expect(page.locator("main")).to_contain_text("Nothing is left")
    page.goto(f"{here}/pool")
    page.get_by_label("How many").fill("1")
    desk.press("Draw the sample")
    expect(page.get_by_role("row", name="Sampled")).to_contain_text("1")
    assert [scan["cases"] for scan in study.scans()] in ([1, 0, 0], [0, 0, 1])
