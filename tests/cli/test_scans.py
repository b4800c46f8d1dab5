import json

import pytest

from tests.support.dicom import dicom, region, speckle
from tests.support.media import noise_png, number_in, numbered, pixels_of, video
from tests.support.server import sonaccord


def test_inspect_and_frame(tmp_path):
    (tmp_path / "IM1").write_bytes(dicom(speckle(3), [region(0, 20, 159, 119, 0.25)], FrameTime=40))
    found = json.loads(sonaccord("inspect", tmp_path / "IM1", "--json").stdout)
    assert [found[key] for key in ("width", "height", "frames", "spacing_mm", "warnings")] == [
        160,
        120,
        3,
        [0.25] * 2,
        [],
    ]
    (tmp_path / "clip").write_bytes(video([numbered(index) for index in range(9)], bf="3"))
    assert sonaccord("frame", tmp_path / "clip", 6, "--out", tmp_path / "f.png").returncode == 0
    assert number_in(pixels_of((tmp_path / "f.png").read_bytes())) == 6
    assert "numbered 0 to 8" in sonaccord("frame", tmp_path / "clip", -1, "--out", tmp_path / "f.png").stderr


@pytest.mark.parametrize("content", [b"", None])
def test_bad_input_names_the_file_without_a_traceback(tmp_path, content):
    if content is not None:
        (tmp_path / "a.dcm").write_bytes(content)
    result = sonaccord("inspect", tmp_path / "a.dcm", "--json")
    assert (result.returncode, result.stdout, "a.dcm" in result.stderr, "Traceback" in result.stderr) == (
        1,
        "",
        True,
        False,
    )


def test_upload_sends_a_folder_and_says_what_failed(site, tmp_path):
    study = site.draft(0)
    token = study.coordinator.new_token()
    (tmp_path / "good.png").write_bytes(noise_png())
    (tmp_path / "bad.mp4").write_bytes(b"damaged")
    result = sonaccord(
        "upload", tmp_path, "--study", f"{site.url}/studies/{study.id}/scans", "--token", token, "--json"
    )
    assert [scan["stage"] for scan in json.loads(result.stdout)["scans"]] == ["failed", "unchecked"]
    assert (result.returncode, "bad.mp4: This is not a video" in result.stderr) == (1, True)
