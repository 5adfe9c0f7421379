"""Sound files: check one, read it block by block, and make a copy that any browser plays."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from data.errors import InputError
from data.places import clock

Samples = NDArray[np.float32]
# Given the share of a file that has been read.
Watch = Callable[[float], object]

RATE = 16_000
BLOCK = 32 * RATE
MAX_HOURS, MAX_GIGABYTES = 6, 4
# FFmpeg also reads playlists, and would fetch what they name.
_CONTAINERS = "wav,w64,mp3,mov,flac,ogg,matroska,aac,aiff,caf,asf,amr,avi"
_SECONDS_THAT_MAY_BE_MISSING = 1.5
# What recorders write while they do not yet know the length.
_UNKNOWN_SIZE = 0x7FFF0000


@dataclass(frozen=True)
class Sound:
    path: Path
    seconds: float
    channels: int
    tracks: int

    def blocks(self, watch: Watch | None = None, start: float = 0.0) -> Iterator[Samples]:
        """A row for each of one or two channels. All but the last block are `BLOCK` long."""
        import av

        layout = "stereo" if self.channels == 2 else "mono"
        queue, resampler, source = av.AudioFifo(), None, None
        with _opened(self.path) as container:
            if start:
                container.seek(int(start * av.time_base))
            for frame in chain(_frames(container), [None]):
                # Recordings that were joined end to end can change their rate on the way.
                shape = frame and (frame.sample_rate, frame.layout.name, frame.format.name)
                if shape != source:
                    _put(queue, resampler.resample(None) if resampler else [])
                    resampler, source = av.AudioResampler("fltp", layout, RATE), shape
                _put(queue, resampler.resample(frame) if frame and resampler else [])
                while block := queue.read(BLOCK, partial=frame is None):
                    if watch:
                        watch(min(queue.samples_read / RATE / max(self.seconds, 1), 1.0))
                    yield np.nan_to_num(block.to_ndarray(), posinf=0, neginf=0)


def checked_sound(path: Path) -> Sound:
    """Reads the file through without decoding it, which takes a second or so for an hour."""
    with _opened(path) as container:
        if not container.streams.audio:
            raise InputError("This video has no sound. Export it again with its sound track.")
        stream = container.streams.audio[0]
        if not stream.codec_context:
            raise _damaged()
        stated = float((stream.duration or 0) * stream.time_base)
        if not stated and not container.streams.video:
            stated = (container.duration or 0) / 1e6
        check_limits(seconds=stated)
        times = [
            (packet.pts, packet.pts + (packet.duration or 0))
            for packet in container.demux(stream)
            if packet.pts is not None
        ]
        seconds = float((times[-1][1] - times[0][0]) * stream.time_base) if times else 0.0
        check_limits(seconds=seconds)
        stated = _length_in_header(path, container.format.name, seconds, stated)
        if stated > seconds + _SECONDS_THAT_MAY_BE_MISSING:
            raise InputError(
                "This recording is cut short: it stops at {found} of {stated}. Copy or export it again.",
                found=clock(seconds),
                stated=clock(stated),
            )
        if container.format.name == "ogg" and _ends_inside_a_page(path):
            raise _damaged()
        return Sound(path, seconds, stream.channels, len(container.streams.audio))


def check_limits(size: int = 0, seconds: float = 0.0) -> None:
    if size > MAX_GIGABYTES * 2**30 or seconds > MAX_HOURS * 3600:
        raise InputError(
            "A recording can be up to {hours} hours and {size} GB. Split it, or export its sound alone.",
            hours=MAX_HOURS,
            size=MAX_GIGABYTES,
        )


def write_playable(blocks: Iterable[Samples], target: IO[bytes]) -> None:
    """MP3 at a constant rate, in which a browser seeks exactly. No picture or tag is carried over."""
    import av

    with av.open(target, "w", "mp3") as container:
        stream: Any = container.add_stream("mp3", RATE, layout="mono", bit_rate=32_000)
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(mixed(block)[None], "fltp", "mono")
            frame.sample_rate = RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def excerpt(path: Path, start: float, end: float) -> bytes:
    """Of a playable copy, in the same format."""
    block = next(Sound(path, end, 1, 1).blocks(start=start))
    write_playable([block[:, : int((end - start) * RATE)]], written := io.BytesIO())
    return written.getvalue()


def mixed(block: Samples) -> Samples:
    """A cable with its wires crossed inverts one channel, and the sum would be silence."""
    if len(block) == 1:
        return block[0]
    return (block[0] + np.copysign(np.float32(1), block[0] @ block[1]) * block[1]) / 2


def _put(queue: Any, frames: Iterable[Any]) -> None:
    for frame in frames:
        frame.pts = None
        queue.write(frame)


def _frames(container: Any) -> Iterator[Any]:
    """Players skip a bad packet, such as a tag in the middle. Many of them mean lost speech."""
    import av

    bad = 0
    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if (bad := bad + 1) > 20:
                raise


def _length_in_header(path: Path, kind: str, seconds: float, stated: float) -> float:
    """FFmpeg works some lengths out from the file's size, so that they say nothing of a cut."""
    with path.open("rb") as file:
        head = file.read(2**20)
    if head.startswith(b"RIFF") and kind == "wav":
        size = int.from_bytes(head[4:8], "little")
        return seconds * size / path.stat().st_size if size < _UNKNOWN_SIZE else seconds
    is_counted = kind == "mp3" and any(mark in head for mark in (b"Xing", b"Info", b"VBRI"))
    return seconds if kind in ("mp3", "aac", "amr") and not is_counted else stated


def _ends_inside_a_page(path: Path) -> bool:
    """An Ogg file states no length, but each of its pages does."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2**16, 0))
        page = b"OggS" + file.read().rpartition(b"OggS")[2]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import av

    allowed = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
    try:
        check_limits(size=path.stat().st_size)
        with av.open(f"file:{path}", options=allowed, metadata_errors="ignore") as container:
            yield container
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(
            "It cannot be opened: {cause}. Check the path.", cause=error.strerror
        ) from error
    except av.FFmpegError as error:
        raise _damaged() from error


def _damaged() -> InputError:
    return InputError(
        "This recording is cut short or damaged, or is of a kind that cannot be read. Copy it again, or export it as wav, mp3 or m4a."
    )
