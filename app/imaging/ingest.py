"""From an uploaded file, known by its content, to a stored clip and the still of its last frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from app.errors import Problem
from app.imaging.clips import MP4_OPTIONS, clip_writer, frames_at
from app.imaging.stills import Picture, check_size, read_still

MAX_FRAMES = 20_000
# FFmpeg also opens playlists, which name other files and addresses. It may open only these, and nothing else.
ONLY_VIDEO_FILES = {"format_whitelist": "mov,avi,matroska,asf", "protocol_whitelist": "file"}
NOT_A_SCAN = (
    "This is not a video or picture that can be read, or it is damaged. "
    "Use MP4, MOV, AVI, MKV, WebM, WMV, PNG, JPEG, TIFF or BMP."
)


@dataclass(frozen=True)
class Ingested:
    last_frame: Picture
    times: list[float] | None  # Of each frame, if a clip was written.


def ingest(source: Path, clip: Path) -> Iterator[float | Ingested]:
    """Yield progress from 0 to 1, then the result."""
    with source.open("rb") as file:
        if file.read(132)[128:] == b"DICM":
            raise Problem("This is a DICOM file, which cannot be read yet. Export it as a video or a picture.")
    if (still := read_still(source)) is not None:
        yield Ingested(still, None)
        return
    try:
        yield from _ingest_video(source, clip)
    except av.FFmpegError:
        raise Problem(NOT_A_SCAN) from None


def _open_video(source: Path) -> InputContainer:
    container = av.open(str(source), options=ONLY_VIDEO_FILES, metadata_errors="ignore")
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise Problem("The file holds no video that can be read.")
    return container


def _ingest_video(source: Path, clip: Path) -> Iterator[float | Ingested]:
    with _open_video(source) as container:
        stream = container.streams.video[0]
        check_size(stream.width, stream.height)
        first = next(container.decode(stream), None)
        if first is None:
            raise Problem("The video holds no frames.")
        keep = _plays_as_it_is(container, stream, first)
        expected = stream.frames or (container.duration or 0) / av.time_base * float(stream.guessed_rate or 25)
        height, width = (first.height, first.width) if keep else _upright(first, stream).shape[:2]
        check_size(width, height)

    if keep:
        _copy_stream(source, clip, first.pts or 0)
    else:
        for done in _encode(source, clip):
            yield 0.8 * min(done / max(expected, 1), 1)

    # Headers lie, so frames are counted by decoding the stored clip, as every later reader will.
    times: list[float] = []
    start = 0 if keep else 0.8
    with _open_video(clip) as container:
        for frame in _decoded(container):
            if times and frame.time <= times[-1]:
                raise Problem("The video's timestamps are out of order, so its frames cannot be told apart.")
            times.append(frame.time)
            yield start + (1 - start) * min(len(times) / max(expected, 1), 1)
    yield Ingested(next(frames_at(clip, times[-1:], (width, height))), times if len(times) > 1 else None)


def _plays_as_it_is(container: InputContainer, stream: VideoStream, first: av.VideoFrame) -> bool:
    return (
        stream.codec_context.name == "h264"
        and first.format.name in ("yuv420p", "yuvj420p")
        and container.format.name.startswith(("mov", "matroska"))
        and not first.rotation
        and (stream.sample_aspect_ratio or 1) == 1
    )


def _packets(container: InputContainer) -> Iterator["av.Packet[VideoStream]"]:
    for count, packet in enumerate(container.demux(container.streams.video[0])):
        if packet.is_corrupt:
            raise Problem(f"The video is damaged or cut short at about frame {count}.")
        if count > MAX_FRAMES:
            raise Problem(f"A clip has at most {MAX_FRAMES:,} frames.")
        yield packet


def _decoded(container: InputContainer) -> Iterator[av.VideoFrame]:
    container.streams.video[0].thread_type = "AUTO"
    size = None
    for packet in _packets(container):
        for frame in packet.decode():
            size = size or (frame.width, frame.height)
            if size != (frame.width, frame.height):
                raise Problem("The video's frame size changes part of the way through.")
            yield frame


def _copy_stream(source: Path, clip: Path, first_pts: int) -> None:
    """The same video stream, starting at time zero, without the sound and the container's metadata."""
    with _open_video(source) as container, av.open(str(clip), "w", format="mp4", options=MP4_OPTIONS) as output:
        stream = output.add_stream_from_template(container.streams.video[0])
        stream.metadata.clear()
        for packet in _packets(container):
            if packet.size and packet.pts is not None:
                packet.pts -= first_pts
                packet.dts = None if packet.dts is None else packet.dts - first_pts
                packet.stream = stream
                output.mux(packet)


def _encode(source: Path, clip: Path) -> Iterator[int]:
    """Yield the count of frames written."""
    with _open_video(source) as container, clip_writer(clip) as write:
        stream = container.streams.video[0]
        usual_gap = 1 / float(stream.guessed_rate or 25)
        seconds, previous = 0.0, None
        for count, frame in enumerate(_decoded(container)):
            if count:
                gap = frame.time - previous if frame.pts is not None and previous is not None else 0
                # AVI's timestamps follow the order of decoding, not of showing.
                seconds += gap if gap > 1e-4 and container.format.name != "avi" else usual_gap
            previous = None if frame.pts is None else frame.time
            write(seconds, _upright(frame, stream))
            yield count + 1


def _upright(frame: av.VideoFrame, stream: VideoStream) -> Picture:
    """With square pixels, as a player would show it."""
    width = round(frame.width * (stream.sample_aspect_ratio or 1))
    check_size(width, frame.height)
    picture = frame.to_ndarray(format="rgb24", width=width).astype(np.uint8, copy=False)
    return np.rot90(picture, round(frame.rotation / 90))
