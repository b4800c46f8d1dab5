"""Every route has an access rule, and each is tried by everyone who should be turned away."""

import re

import pytest
from fastapi.routing import APIRoute, iter_route_contexts
from starlette.routing import Mount

from app.access.rules import RULES, page_router
from app.context import Context
from app.main import create_app
from app.settings import Settings
from tests.support.media import brightness_model
from tests.support.site import Client, drawn, ok
from tests.support.studies import box

# Written out here, so that opening a route to more people takes a change to this test as well.
FOR_STRANGERS = {
    *("GET /healthz", "GET /openapi.json", "GET /docs", "GET /favicon.ico", "GET /pen-check"),
    *("GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /join/{secret}", "POST /join/{secret}"),
}
FOR_ANY_ACCOUNT = {"GET /", "GET /account", "POST /account/password", "POST /account/token", "GET /api/v1/studies"}
FOR_CREATORS = {"GET /new-study", "POST /new-study", "POST /api/v1/studies"}
FOR_RATERS = {
    *("GET /studies/{study}", "GET /studies/{study}/read", "GET /api/v1/studies/{study}"),
    *("GET /api/v1/studies/{study}/cases", "POST /api/v1/studies/{study}/briefed"),
    *(
        f"GET /api/v1/cases/{{case}}/{name}"
        for name in ("frame.png", "thumbnail.jpg", "clip.mp4", "frames/{index}.jpg")
    ),
    *("GET /api/v1/cases/{case}/annotations", "GET /api/v1/cases/{case}/reading"),
    *("PUT /api/v1/cases/{case}/annotations/{structure}", "PUT /api/v1/cases/{case}/comment"),
    *("POST /api/v1/cases/{case}/submit", "POST /api/v1/cases/{case}/activity"),
}
OTHERS_POINT, OTHERS_COMMENT = "123.456", "a colleague's comment"


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    server = create_app(Context.open(Settings(data=tmp_path_factory.mktemp("routes")))).app
    return list(iter_route_contexts(server.routes))


@pytest.fixture(scope="module")
def world(site, routes):
    """A study with another expert's work in it, and a real id for each kind of thing in an address."""
    study = site.study()
    colleague = study.expert()
    ok(colleague.api("PUT", f"/cases/{study.cases[0]}/comment", json={"text": OTHERS_COMMENT}))
    colleague.finish(study.cases[0], nerve=drawn(box(10, 10, float(OTHERS_POINT), 50)))
    ok(study.change_scan(subject="secret-name-of-a-subject"))
    ids = {
        "study": study.id,
        "case": study.cases[0],
        "scan": study.scans()[0]["id"],
        "seat": colleague.seat["id"],
        "subject": re.search(r'data-subject="(\w+)"', study.coordinator.get(f"/studies/{study.id}/subjects").text)[1],
        "model": ok(study.api("POST", "/models", content=brightness_model().SerializeToString())).json()["id"],
        "frozen": ok(study.api("POST", "/frozen-reports", json={"label": "x"})).json()["id"],
        **{"structure": "nerve", "index": "0", "key": "votes-1", "extension": "json", "name": "study.json"},
        **{"person": "someone", "secret": "none"},
    }
    calls = {
        f"{method} {route.path}": (method, route.path.format(**ids))
        for route in routes
        if isinstance(route.original_route, APIRoute)
        for method in route.methods
    }
    assert len(calls) > 70
    return study, ids, calls


def test_every_route_has_a_rule(routes):
    for route in routes:
        if isinstance(route.original_route, Mount):
            assert route.path.startswith("/static")
        else:
            assert route.dependant.dependencies[0].call in RULES, route.path


def test_a_route_without_a_rule_cannot_be_built():
    with pytest.raises(TypeError, match="access rule"):
        page_router().get("/forgotten")(lambda: "secret")


def let_in(client, calls, allowed, refusals):
    answers = {name: client.request(*call).status_code for name, call in calls.items() if name not in allowed}
    return {name: status for name, status in answers.items() if status not in refusals}


def test_a_stranger_is_turned_away(site, world):
    assert let_in(Client(site.url), world[2], FOR_STRANGERS, [401]) == {}
    assert let_in(Client(site.url, "no-such-token"), world[2], FOR_STRANGERS, [401]) == {}


@pytest.mark.parametrize("kind", ["expert", "device"])
def test_a_rater_reaches_only_their_own_work(world, kind):
    study, _, calls = world
    rater = getattr(study, kind)()
    assert let_in(rater, calls, FOR_STRANGERS | FOR_ANY_ACCOUNT | FOR_RATERS, [403]) == {}
    seen = " ".join(rater.request(*call).text for call in calls.values() if call[0] == "GET")
    assert "Nerve" in seen
    for secret in (OTHERS_POINT, "colleague", "secret-name", "dice"):
        assert secret not in seen.replace(rater.get("/openapi.json").text, "")


def test_members_of_another_study_find_nothing(site, world):
    _, ids, calls = world
    other = site.study()
    for outsider in (other.coordinator, other.expert(), other.device()):
        assert let_in(outsider, calls, FOR_STRANGERS | FOR_ANY_ACCOUNT | FOR_CREATORS, [403, 404]) == {}
        assert ids["study"] not in outsider.get("/").text + outsider.api("GET", "/studies").text


def test_ids_from_one_study_do_not_work_under_another(site, world):
    _, ids, calls = world
    other = site.study()
    bodies = {"PATCH": {"json": {}}, "POST": {"json": {"name": "x", "outputs": {"nerve": 1}}}}
    for name, (method, path) in calls.items():
        if re.search(r"{(scan|seat|subject|model|frozen)}", name):
            body = {"data": {"reason": "x"}} if name.endswith("reopen") else bodies.get(method, {})
            path = path.replace(ids["study"], other.id).replace(ids["case"], other.cases[0])
            assert other.coordinator.request(method, path, **body).status_code == 404, name


def test_an_admin_with_a_seat_sees_nothing_until_they_finish(site, world):
    study, ids, calls = world
    looks = {name: call for name, call in calls.items() if call[0] == "GET" and "{secret}" not in name}
    secrets = (OTHERS_POINT, "colleague", "secret-name", "votes_needed", "Table 1")

    def leaks():
        seen = {name: site.admin.request(*call) for name, call in looks.items() if name not in FOR_STRANGERS}
        assert max(response.status_code for response in seen.values()) < 500
        pictures = [name for name, r in seen.items() if r.headers.get("content-type", "").startswith("image/")]
        words = [secret for secret in secrets if any(secret in response.text for response in seen.values())]
        return words, sorted(name.rsplit("/{case}/")[-1] for name in pictures)

    ok(site.admin.post(f"/studies/{study.id}/people/me"))
    assert leaks() == ([], ["frame.png", "thumbnail.jpg"])
    site.admin.finish(ids["case"])
    words, pictures = leaks()
    assert (words, len(pictures)) == (list(secrets), 5)
