"""A world from a picture whose brightness is height."""

import math
import warnings
from pathlib import Path

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.files import blaming, refuse_pointer
from sandbox.documents.scene_file import CameraSetup, Prop, SceneDocument
from sandbox.documents.worlds.footing import stood_on
from sandbox.documents.worlds.surfaces import materials_for
from sandbox.documents.worlds.world import SURROUND_DEPTH, Choices, World, name_of, surround
from sandbox.errors import InputError
from sim import Shape, cook_heightfield

PICTURES = ".png", ".tif", ".tiff", ".pgm", ".bmp", ".jpg", ".jpeg"
RAW = ".raw", ".r16", ".r8"
MAX_SIDE = 8193  # Pixels.
MOST_SAMPLES = 1025**2  # A larger picture is thinned out.
_USUAL_RELIEF = 1 / 20  # The height of white, in widths.
_ROCKY = 0.6  # Rise for each metre.
_COLOURS = {"ground": "#6f8a5b", "rock": "#8c8578"}


def is_heightmap(path: Path) -> bool:
    """Tell whether a file is named as a picture, or as bare heights."""
    return path.suffix.lower() in PICTURES + RAW


def import_heightmap(path: Path, choices: Choices) -> World:
    """Return a scene with a heightfield whose top edge is ahead, and a vehicle on it."""
    choices.progress("Reading", 0.0)
    pixels, white = _read_raw(path) if path.suffix.lower() in RAW else _read_picture(path)
    rows, columns = pixels.shape
    width = choices.width or columns - 1.0
    height = choices.height or (width * _USUAL_RELIEF if white else 1.0)
    stride = math.ceil(math.sqrt(pixels.size / MOST_SAMPLES) - 1e-9)
    if min(rows, columns) <= stride:
        raise InputError(f"{path}: it is {columns} by {rows} pixels, which is too narrow")
    # Seen from above with +z at the top, +x is on the left.
    heights: Numbers = (
        pixels[::stride, ::stride][::-1, ::-1].T.astype(float) * height / (white or 1)
    )
    spacing, kind = (
        stride * width / (columns - 1),
        f"{white.bit_length()}-bit" if white else "float",
    )
    report = [
        f"A heightmap of {columns} by {rows} {kind} pixels, {width:g} m wide"
        + " (--width changes this)" * (not choices.width),
        f"{'White' if white else 'A value of 1'} is {height:g} m high"
        + " (--height changes this)" * (not choices.height)
        + f", so the ground lies from {heights.min():.2f} to {heights.max():.2f} m",
    ]
    if stride > 1:
        report.append(f"One pixel in {stride} each way is used, {spacing:.3g} m apart")
    materials = materials_for(_COLOURS, choices.frictions, report)
    choices.progress("Cooking", 0.3)
    steep = (
        np.hypot(np.diff(heights, axis=0)[:, 1:], np.diff(heights, axis=1)[1:]) > _ROCKY * spacing
    )
    with blaming(path):
        field = cook_heightfield(heights, (spacing, spacing), [*materials.values()], steep.ravel())
    choices.progress("Placing the vehicle", 0.8)
    floor, colours = float(heights.min()) - SURROUND_DEPTH, tuple(_COLOURS.values())
    terrain = Prop((Shape(field),), name="terrain", motion="static", look="ground", colours=colours)
    scene = SceneDocument(
        name_of(path),
        camera=CameraSetup(yaw=20.0, pitch=9.0, distance=12.0),
        actors=(terrain, surround(floor, materials["ground"], colours[0])),
        vehicles=(stood_on(field, choices.vehicle, floor, report),),
    )
    return World(scene, report)


def _read_raw(path: Path) -> tuple[np.ndarray, int]:
    """Return a square of bytes or, as Unity and Unreal write them, of little-endian words."""
    with blaming(path), path.open("rb") as file:
        refuse_pointer(path, file.read(32))
        size = path.stat().st_size
        for depth in (2, 1):
            if size and (side := math.isqrt(size // depth)) ** 2 * depth == size:
                _require_small(path, side)
                return np.fromfile(path, f"<u{depth}").reshape(side, side), 256**depth - 1
    raise InputError(f"{path}: its {size:,} bytes are no square of 8- or 16-bit heights")


def _read_picture(path: Path) -> tuple[np.ndarray, int]:
    """Return the pixels, and the value of white; or 0 if they are floats."""
    from PIL import Image

    with blaming(path), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        refuse_pointer(path, file.read(32))
        try:
            picture = Image.open(file, formats=("PNG", "TIFF", "PPM", "BMP", "JPEG"))
            _require_small(path, max(picture.size))
            is_deep = picture.mode[0] in "IF"
            cut_down = not is_deep and any(";16" in str(it.args) for it in picture.tile)
            pixels = np.asarray(
                picture if is_deep or picture.mode == "L" else picture.convert("RGB")
            )
        except Image.DecompressionBombError:
            _require_small(path, MAX_SIDE + 1)
        except (OSError, ValueError, SyntaxError):
            raise InputError(f"{path}: this is not a picture, or it is damaged") from None
    if cut_down:
        raise InputError(f"{path}: it has several 16-bit channels; save it as grey, with no alpha")
    if pixels.ndim == 3:
        if np.ptp(pixels, axis=2).mean() > 2.0:
            raise InputError(f"{path}: it is in colour, and a heightmap must be grey")
        pixels = pixels[..., 1]
    if picture.mode == "F":
        if (wrong := np.argwhere(~(abs(pixels) < 1e6))).size:
            row, column = wrong[0]
            reason = f"it is {pixels[row, column]:g}, and must be a finite height"
            raise InputError(f"{path}: row {row + 1}, column {column + 1}: {reason}")
        return pixels, 0
    return pixels, 65535 if is_deep else 255


def _require_small(path: Path, side: int) -> None:
    if side > MAX_SIDE:
        raise InputError(f"{path}: it is larger than the limit of {MAX_SIDE:,} pixels a side")
