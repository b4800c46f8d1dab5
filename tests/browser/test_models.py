import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.media import brightness_model, video, zipped
from tests.support.tablet import choose

FRAMES = 16
# Where the white block is on the plain canvas, and where the overlay's colour is on the other, whenever they are drawn.
WATCH = """() => new Promise((resolve) => {
  const [plain, overlaid] = document.querySelectorAll(".screens canvas"), seen = [];
  const middle = (canvas, holds) => {
    const { data } = canvas.getContext("2d").getImageData(0, 24, canvas.width, 1);
    const found = [...Array(canvas.width).keys()].filter((x) => holds(data[4 * x], data[4 * x + 2]));
    return (found[0] + found.at(-1)) / 2;
  };
  new MutationObserver(() => {
    seen.push([middle(plain, (red) => red > 128), middle(overlaid, (red, blue) => red - blue > 30)]);
    if (new Set(seen.map(([x]) => x)).size >= 6) resolve(seen);
  }).observe(overlaid, { attributes: true });
})"""


def moving_block(index):
    picture = np.full((64, 160, 3), 30, np.uint8)
    picture[16:32, 8 * index + 8 : 8 * index + 24] = 255
    return picture


def test_from_a_models_file_to_its_overlay_playing_in_step(site, new_tablet):
    study = site.study([video([moving_block(index) for index in range(FRAMES)], milliseconds=range(0, 4000, 250))])
    tablet = new_tablet(site)
    tablet.sign_in_as(study.coordinator)
    page = tablet.page
    page.goto(f"{tablet.url}/studies/{study.id}/devices")
    file = {"name": "bright.onnx", "mimeType": "", "buffer": brightness_model(size=(64, 160)).SerializeToString()}
    choose(page, "#drop input", file)
    page.get_by_label("Compete").check()
    page.get_by_role("button", name="Show what it finds").click()
    expect(page.locator(".overlay-legend")).to_have_text("Channel 1", timeout=60_000)
    page.get_by_label("Output for Nerve").fill("1")
    page.get_by_role("button", name="Add and run").click()
    page.get_by_role("link", name="Overlays").click()
    page.locator(".gallery a").click()
    page.get_by_role("button", name="Play").click(timeout=60_000)
    block, overlay = np.transpose(page.evaluate(WATCH))
    assert overlay == pytest.approx(block, abs=2)
    page.get_by_role("button", name="The case’s frame").click()
    page.get_by_role("button", name="Previous frame").click()
    expect(page.locator(".frame-count")).to_have_text(f"{FRAMES - 1} / {FRAMES}")


def test_training_starts_from_its_page_and_a_failure_shows_there(site, new_tablet):
    pytest.importorskip("torch")
    study, tablet = site.draft(0), new_tablet(site)
    tablet.sign_in_as(study.coordinator)
    page = tablet.page
    page.goto(f"{tablet.url}/studies/{study.id}/trainings")
    page.wait_for_function("() => document.getElementById('augmentations').naturalWidth > 0")
    page.get_by_label("As published").check()
    choose(page, "[name=zip]", {"name": "a.zip", "mimeType": "", "buffer": zipped({"../a/images/1.png": b""})})
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_role("alert")).to_contain_text("has no folder 'masks'", timeout=60_000)
    expect(page.locator("#training .title")).to_contain_text("Paper recipe, 10 folds")
