"""Writes a recording as a table, as numbered pictures or as a video."""

import contextlib
import glob
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, get_args

from msgspec.structs import replace

from sandbox.cli import options
from sandbox.cli.prepare import tell, with_progress
from sandbox.documents.files import blaming, replacing
from sandbox.documents.scene_file import CameraMode, CameraSetup
from sandbox.errors import InputError
from sandbox.timeline.batch import csv_writer
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sim.parameters.paths import unknown_name

if TYPE_CHECKING:
    from PIL.Image import Image

SIZE, FPS = (1280, 720), 30.0
_FPS_LIMITS = 0.01, 1000.0


class Look(NamedTuple):
    """The options of pictures, each of which may have been left out."""

    size: tuple[int, int] | None
    fps: float | None
    camera: str | None


class _Shoot(NamedTuple):
    recording: Recording
    places: list[float]  # Of each picture, in steps.
    size: tuple[int, int]
    fps: float
    camera: CameraSetup


def export_recording(
    path: Path, out: Path | None, times: tuple[float | None, float | None], look: Look, force: bool
) -> None:
    """Write what the output's name asks for."""
    recording = Recording(path)
    out = out or path.with_suffix(".csv")
    kind = ".png" if out.is_dir() or not out.suffix else out.suffix.lower()
    if kind not in (".csv", ".png", ".mp4"):
        raise InputError(f"{out}: the name must end in .csv, .png or .mp4, or be a folder's")
    steps = _steps_between(recording, *times)
    if not recording.complete:
        tell(f"{path}: the recording is incomplete, and is exported as far as it was written")
    if kind == ".png":
        _write_pictures(_shoot_of(recording, steps, look), out, force)
        return
    options.refuse_overwriting([out], [path], force)
    if kind == ".mp4":
        _write_video(_shoot_of(recording, steps, look), out)
    elif look != Look(None, None, None):
        raise InputError(f"{out}: --size, --fps and --camera are for pictures, not for a CSV")
    else:  # As in a run's own CSV, the moment before the first step, with no forces, is left out.
        skipped = times[0] is None and recording.simulated and not steps[0]
        _write_csv(recording, steps[skipped:], out)


def _steps_between(recording: Recording, start: float | None, end: float | None) -> range:
    first, last = recording.steps[0], recording.steps[-1]
    if start is not None:
        first = options.step_of(recording, start, "--from")
    if end is not None and not end * recording.document.rate > last:
        last = options.step_of(recording, end, "--to")
    if last < first:
        raise InputError(f"--to: {end:g} s is before --from, {start:g} s")
    return range(first, last + 1)


def _write_csv(recording: Recording, steps: range, out: Path) -> None:
    with csv_writer(out, recording.cast, recording.document.rate) as write:
        for step in with_progress(steps, "Writing"):
            write(recording.frame(step))
    print(f"Wrote {len(steps)} rows to {out}")


def _shoot_of(recording: Recording, steps: range, look: Look) -> _Shoot:
    fps, camera = FPS if look.fps is None else look.fps, recording.document.camera
    if not _FPS_LIMITS[0] <= fps <= _FPS_LIMITS[1]:
        raise InputError(f"--fps: {fps:g} is outside {_FPS_LIMITS[0]:g} to {_FPS_LIMITS[1]:g}")
    if look.camera is not None:
        modes = {mode: mode for mode in get_args(CameraMode)}
        if look.camera.lower() not in modes:
            raise InputError(f"--camera: {unknown_name(look.camera, modes, 'mode')}")
        camera = replace(camera, mode=modes[look.camera.lower()])
        if not recording.cast.vehicles and camera.mode in ("chase", "bonnet", "wheel"):
            raise InputError(f"--camera: {recording.path} has no vehicle for {camera.mode!r}")
    stride = recording.document.rate / fps
    count = int((len(steps) - 1) / stride + 1e-9) + 1
    places = [min(steps[0] + number * stride, steps[-1]) for number in range(count)]
    return _Shoot(recording, places, look.size or SIZE, fps, camera)


def _pictures(shoot: _Shoot) -> Iterator["Image"]:
    from sandbox.render.film import Film

    with contextlib.closing(Film(Replay(shoot.recording), shoot.camera, shoot.size)) as film:
        for place in with_progress(shoot.places, "Drawing"):
            yield film.picture(place, 1.0 / shoot.fps)


def _write_pictures(shoot: _Shoot, out: Path, force: bool) -> None:
    named = out.suffix and not out.is_dir()
    folder, stem = (out.parent, out.stem) if named else (out, "frame")
    digits = max(5, len(str(len(shoot.places) - 1)))
    paths = [folder / f"{stem}-{number:0{digits}}.png" for number in range(len(shoot.places))]
    options.refuse_overwriting(paths, [shoot.recording.path], force)
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for picture, path in zip(_pictures(shoot), paths, strict=True):
        with replacing(path) as partial:
            picture.save(partial, "PNG", compress_level=2)
    print(f"Wrote {len(paths)} pictures, {paths[0]} to {paths[-1].name}")
    if older := set(folder.glob(f"{glob.escape(stem)}-[0-9]*.png")) - set(paths):
        tell(f"{folder}: {len(older)} older pictures, such as {min(older).name}, are still there")


def _write_video(shoot: _Shoot, out: Path) -> None:
    try:
        import av
    except ImportError:
        raise InputError(
            f'{out}: an MP4 needs the video extra: pip install "jounce[video]"'
        ) from None
    if any(side % 2 for side in shoot.size):
        raise InputError("--size: an MP4 needs an even width and height")
    rate = Fraction(shoot.fps).limit_denominator(1001)
    with replacing(out) as partial:
        try:
            with (
                partial.open("wb") as file,  # Given a name, the library would look for a URL in it.
                av.open(file, "w", format="mp4") as video,
            ):
                stream = video.add_stream("h264", rate, {"crf": "20", "preset": "veryfast"})
                stream.width, stream.height = shoot.size
                stream.pix_fmt = "yuv420p"
                for picture in _pictures(shoot):
                    video.mux(stream.encode(av.VideoFrame.from_image(picture)))  # type: ignore[no-untyped-call]
                video.mux(stream.encode())
        except av.FFmpegError as error:
            raise InputError(f"{out}: {error.strerror}") from None
    print(f"Wrote {len(shoot.places)} pictures at {shoot.fps:g} a second to {out}")
