import pytest
from playwright.sync_api import expect

from tests.support.media import BAR, BITS, numbered, video
from tests.support.server import wait_for
from tests.support.site import ok
from tests.support.tablet import arc, path

NUMBER_ON_SCREEN = """async ([bits, bar]) => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const context = document.getElementById("picture").getContext("2d");
  let number = 0;
  for (let bit = 0; bit < bits; bit++) {
    number += (context.getImageData(bit * bar + bar / 2, 10, 1, 1).data[0] > 127) << bit;
  }
  return number;
}"""


def test_instructions_practice_cases_and_the_end(site, new_tablet):
    study = site.study(2)
    expert, tablet = study.expert(), new_tablet(site)
    tablet.sign_in_as(expert)
    tablet.open(study).says("inside its sheath", "#help-dialog")
    tablet.press("Start drawing")
    tablet.says("Practice", "#case-title")
    tablet.draw(arc(300, 255, 50))
    tablet.draw(path((60, 350), (580, 330)))
    tablet.press("Submit and lock")
    tablet.says("Case 1 of 2", "#case-title")

    tablet.page.wait_for_timeout(700)
    tablet.press("Submit")
    tablet.says("Nerve, Vessel, Fascia", "#toast")
    tablet.press("Next case")
    tablet.says("Case 2 of 2", "#case-title")
    tablet.open(study).says("Case 2 of 2", "#case-title")
    assert not tablet.page.locator("#help-dialog").is_visible()
    for then, where in (("Case 1 of 2", "#case-title"), ("All done", "#question")):
        tablet.page.wait_for_timeout(700)
        tablet.draw(arc(100, 100, 30))
        for key in ("n", "n"):
            tablet.page.keyboard.press(key)
        tablet.press("Submit and lock")
        tablet.says(then, where)

    tablet.press("Look back")
    tablet.says("Submitted and locked", "#prompt")
    tablet.draw(arc(250, 100, 30))
    assert [len(expert.answers(case)["nerve"]["shapes"]) for case in study.cases] == [1, 1]
    record = study.coordinator.get(f"/studies/{study.id}/seats/{expert.seat['id']}").text
    assert record.count("<td>pen</td>") == 2
    assert "0:0" in record

    ok(study.coordinator.post(f"/cases/{study.cases[1]}/seats/{expert.seat['id']}/reopen", data={"reason": "Asked"}))
    tablet.open(study).says("Case 2 of 2", "#case-title")
    expect(tablet.page.locator("#submit")).to_be_enabled()


@pytest.mark.parametrize("varying", [False, True], ids=["steady", "varying rate"])
def test_watching_shows_exact_frames_and_drawing_is_only_on_the_pinned_one(site, seated, varying):
    times = [sum([20, 110, 50][n % 3] for n in range(index)) for index in range(90)] if varying else None
    study = site.draft([video([numbered(index) for index in range(90)], milliseconds=times, bf="3", g="30")])
    ok(study.change_scan(frame=60))
    tablet = seated(study.open())
    page = tablet.page

    def shows(index):
        expect(page.locator("#frame-count")).to_have_text(f"{index + 1} / 90")
        assert page.evaluate(NUMBER_ON_SCREEN, [BITS, BAR]) == index

    shows(60)
    page.mouse.move(*tablet.on_screen([(60, 10)])[0])
    page.mouse.wheel(0, 100)
    wait_for(lambda: tablet.placement()[0, 0] < 5)
    view = tablet.placement()
    for index in (59, 58):
        tablet.press("One frame back")
        shows(index)
    for index in (0, 89, 29, 30, 47):
        page.locator("#scrub").fill(str(index))
        shows(index)
    tablet.tap((80, 60))
    tablet.press("1×")
    tablet.press("Play")
    wait_for(lambda: 50 < page.evaluate(NUMBER_ON_SCREEN, [BITS, BAR]) < 59)
    tablet.press("Play")
    page.wait_for_timeout(300)
    shows(int(page.input_value("#scrub")))
    page.locator("#scrub").fill("5")
    tablet.draw(arc(80, 60, 20, stop=360))
    tablet.press("Back to the frame")
    shows(60)
    assert tablet.placement() == pytest.approx(view, abs=0.01)
    assert tablet.expert.answers(study.cases[0]) == {}
    tablet.draw(arc(80, 60, 20))
    tablet.saved()
    assert list(tablet.expert.answers(study.cases[0])) == ["nerve"]


def test_the_pen_check_says_what_it_receives(site, new_tablet):
    tablet = new_tablet(site)
    tablet.page.goto(f"{tablet.url}/pen-check")
    tablet.pen_event("mousePressed", (200, 300))
    tablet.says("That is a pen", "#verdict")
    tablet.pen_event("mouseReleased", (200, 300))
    tablet.touch_event("touchStart", (200, 300), radius=70)
    tablet.says("That is a palm", "#verdict")
    expect(tablet.page.get_by_role("row", name="Secure connection")).to_contain_text("No")
