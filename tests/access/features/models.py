from tests.support.media import brightness_model
from tests.support.site import ok

OF_A_STUDY = {"model"}
_SETUP = {"json": {"name": "x", "outputs": {"nerve": 1}}}
BODIES = {"POST /api/v1/studies/{study}/models/{model}/raters": _SETUP}


def ids(study):
    return {"model": ok(study.api("POST", "/models", content=brightness_model().SerializeToString())).json()["id"]}
