"""Exact frames of a clip, by index. A browser's own seeking lands on the wrong frame too often."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from app.imaging.clips import frames_at
from app.imaging.stills import jpeg_bytes

# Reaching a frame means decoding from the keyframe before it, so its neighbours come nearly free.
BLOCK = 12


def frame_jpeg(clip: Path, times: Sequence[float], size: tuple[int, int], index: int) -> bytes:
    first = index - index % BLOCK
    return _block(clip, tuple(times[first : first + BLOCK]), size).jpeg(index - first)


class _Block:
    """Decoded once, by whichever request comes first; the others wait for it."""

    def __init__(self, clip: Path, times: Sequence[float], size: tuple[int, int]) -> None:
        self._source = clip, times, size
        self._lock = threading.Lock()
        self._jpegs: list[bytes] = []

    def jpeg(self, index: int) -> bytes:
        with self._lock:
            self._jpegs = self._jpegs or [jpeg_bytes(picture) for picture in frames_at(*self._source)]
        return self._jpegs[index]


_block = lru_cache(maxsize=48)(_Block)
