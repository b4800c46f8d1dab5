import io
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from app.errors import Problem
from app.imaging.clips import frames_at
from app.imaging.ingest import ingest
from tests.support.media import image_bytes, number_in, numbered, video

FRAMES = [numbered(index) for index in range(40)]
UNEVEN = np.cumsum([0, *[17, 90, 33] * 13]).tolist()
CLIPS = {
    "B-frames and short groups": lambda: video(FRAMES, bf="3", g="7"),
    "open groups": lambda: video(FRAMES, bf="3", g="7", **{"x264-params": "open-gop=1:scenecut=0"}),
    "a varying rate": lambda: video(FRAMES, milliseconds=UNEVEN),
    "a late start": lambda: video(FRAMES, "matroska", milliseconds=[5000 + time for time in UNEVEN]),
    "H.264 in AVI": lambda: video(FRAMES, "avi"),
    "MJPEG in AVI": lambda: video(FRAMES, "avi", "mjpeg"),
    "WebM": lambda: video(FRAMES, "webm", "libvpx"),
    "WMV": lambda: video(FRAMES, "asf", "wmv2"),
    "turned 90": lambda: video([np.rot90(frame, -1) for frame in FRAMES], "mov", rotation=90),
    "turned 180": lambda: video([np.rot90(frame, 2) for frame in FRAMES], rotation=180),
    "pixels not square": lambda: video([frame[:, ::2] for frame in FRAMES], aspect=Fraction(2)),
}


def read(tmp_path, content):
    (tmp_path / "upload").write_bytes(content)
    *_, result = ingest(tmp_path / "upload", tmp_path / "clip.mp4")
    return result


@pytest.mark.parametrize("kind", CLIPS)
def test_frame_n_is_frame_n_and_upright(tmp_path, kind):
    result = read(tmp_path, CLIPS[kind]())
    assert (result.last_frame.shape, number_in(result.last_frame), result.times[0]) == ((120, 160, 3), 39, 0)
    one_by_one = [next(frames_at(tmp_path / "clip.mp4", [time], (160, 120))) for time in result.times]
    assert list(map(number_in, one_by_one)) == list(range(40))
    assert b"Planted" not in (tmp_path / "clip.mp4").read_bytes()


def test_odd_sides_are_kept(tmp_path):
    result = read(tmp_path, video([numbered(index, 161, 121) for index in range(3)], "matroska", "ffv1"))
    assert (result.last_frame.shape, number_in(result.last_frame)) == ((121, 161, 3), 2)


def test_a_real_clip_keeps_its_pixels(tmp_path, shared_data):
    source = shared_data / "lung-cine/image_93029618565613.mp4"
    with av.open(source) as container:
        *earlier, last = container.decode(video=0)
    result = read(tmp_path, source.read_bytes())
    assert len(result.times) == len(earlier) + 1 == 164
    assert (result.last_frame == last.to_ndarray(format="rgb24")).all()


def test_stills_are_shown_as_a_viewer_would_show_them(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert number_in(read(tmp_path, image_bytes(np.rot90(numbered(77)).copy(), "JPEG", exif=exif)).last_frame) == 77
    twelve_bits = np.array([[0, 2048, 4095]], np.uint16)
    assert read(tmp_path, image_bytes(twelve_bits)).last_frame[0, :, 0].tolist() == [0, 128, 255]
    clear_white = np.array([[[255, 255, 255, 0], [255, 255, 255, 255]]], np.uint8)
    assert read(tmp_path, image_bytes(clear_white)).last_frame[0, :, 0].tolist() == [0, 255]


def sound_only():
    with av.open(buffer := io.BytesIO(), "w", format="mp4") as output:
        stream = output.add_stream("aac", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        frame.rate = 8000
        output.mux([*stream.encode(frame), *stream.encode()])
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"Dear colleague", "not a video or picture"),
        (lambda: video(FRAMES)[:1500], "damaged"),
        (lambda: image_bytes(np.random.default_rng(0).integers(0, 255, (99, 99), np.uint8))[:900], "cut short"),
        (lambda: image_bytes(np.zeros((1, 9000), np.uint8)), "limit is 8192"),
        (lambda: bytes(128) + b"DICM" + bytes(99), "DICOM"),
        (sound_only, "no video"),
    ],
)
def test_what_is_no_scan_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(Problem, match=cause):
        read(tmp_path, content())


def test_a_clip_cut_short_is_refused_although_its_start_plays(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (20, 120, 160, 3), np.uint8)
    read(tmp_path, video(noise))
    whole = (tmp_path / "clip.mp4").read_bytes()  # Its index is at the front.
    with pytest.raises(Problem, match=r"cut short|damaged"):
        read(tmp_path, whole[: len(whole) * 2 // 3])


def test_a_playlist_cannot_make_the_server_read_another_file(tmp_path):
    (tmp_path / "other.mp4").write_bytes(video(FRAMES))
    with pytest.raises(Problem, match="not a video"):
        read(tmp_path, b"ffconcat version 1.0\nfile other.mp4\n")
