"""The stored form of a clip: upright H.264 in MP4, which browsers play and whose frames we decode by index."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from app.imaging.stills import Picture

TIME_BASE = Fraction(1, 90_000)
MP4_OPTIONS = {"movflags": "+faststart"}


@contextmanager
def clip_writer(path: Path, *, crf: int = 8) -> Iterator[Callable[[float, Picture], None]]:
    """Gives write(seconds, picture). H.264 needs even sides, so an odd one gains a line that readers drop."""
    with av.open(str(path), "w", format="mp4", options=MP4_OPTIONS) as container:
        stream = container.add_stream("libx264", options={"crf": str(crf), "preset": "veryfast", "g": "16"})
        stream.pix_fmt = "yuv420p"
        stream.time_base = stream.codec_context.time_base = TIME_BASE

        def write(seconds: float, picture: Picture) -> None:
            if picture.shape[0] % 2 or picture.shape[1] % 2:
                picture = np.pad(picture, [(0, picture.shape[0] % 2), (0, picture.shape[1] % 2), (0, 0)], "edge")
            if not stream.codec_context.is_open:
                stream.height, stream.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = round(seconds / TIME_BASE), TIME_BASE
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode())


def frames_at(path: Path, times: Sequence[float], size: tuple[int, int]) -> Iterator[Picture]:
    """The frames with exactly these timestamps, which rise. `size` is (width, height)."""
    with av.open(str(path), format="mp4") as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        assert stream.time_base is not None
        wanted = [round(time / stream.time_base) for time in times]
        # A seek can land just after a frame that B-frames have reordered; the clip's start never does.
        for start in (wanted[0], -(2**40)):
            container.seek(start, stream=stream)
            for frame in container.decode(stream):
                assert frame.pts is not None
                if frame.pts > wanted[0]:
                    break
                if frame.pts == wanted[0]:
                    yield frame.to_ndarray(format="rgb24")[: size[1], : size[0]].astype(np.uint8, copy=False)
                    del wanted[0]
                    if not wanted:
                        return
    raise LookupError(f"{path} has no frame at timestamp {wanted[0]}")
