"""Reads pictures whose brightness is height, and squares of bare heights."""

import math
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.files import blaming, refuse_larger, refuse_pointer
from sandbox.errors import InputError

PICTURES = ".png", ".tif", ".tiff", ".pgm", ".bmp", ".jpg", ".jpeg"
RAW = ".raw", ".r16", ".r8"
MAX_HEIGHTMAP_BYTES = 512 * 2**20
MAX_SIDE = 8193  # Pixels.
_USUAL_RELIEF = 1 / 20  # The height of white, in widths.
_BITS, _SAMPLE_FORMAT, _SIGNED = 258, 339, 2  # Two of TIFF's tags, and a value of the second.


class Heightmap(NamedTuple):
    """Pixels as they were read."""

    path: Path
    pixels: np.ndarray
    kind: str  # Such as "16-bit".
    mark: str  # What has the height that the user gives.
    white: int  # The value of that; or 0 if the pixels are heights themselves.

    @property
    def usual_width(self) -> float:
        """A metre from each pixel to the next."""
        return len(self.pixels[0]) - 1.0

    def usual_height(self, width: float) -> float:
        """Return the height of the mark, for a user who gives none."""
        return width * _USUAL_RELIEF if self.white else 1.0


def is_heightmap(path: Path) -> bool:
    """Tell whether a file is named as a picture, or as bare heights."""
    return path.suffix.lower() in PICTURES + RAW


def read_heightmap(path: Path) -> Heightmap:
    """Return a file's pixels, and what they mean."""
    with blaming(path), path.open("rb") as file:
        refuse_pointer(path, file.read(32))
        refuse_larger(path, path.stat().st_size, MAX_HEIGHTMAP_BYTES)
    return _read_raw(path) if path.suffix.lower() in RAW else _read_picture(path)


def _read_raw(path: Path) -> Heightmap:
    with blaming(path):
        size = path.stat().st_size
        depth = next((it for it in (2, 1) if math.isqrt(size // it) ** 2 * it == size), 0)
        _require_small(path, side := math.isqrt(size // (depth or 2)))
        if not depth or side < 2:
            raise InputError(f"{path}: its {size:,} bytes are no square of 8- or 16-bit heights")
        pixels = np.fromfile(path, f"<u{depth}").reshape(side, side)
    if depth == 1:
        return Heightmap(path, pixels, "8-bit", "White", 255)
    # Nothing gives the order of the bytes, but the wrong one turns hills into noise.
    if _roughness(swapped := pixels.view(">u2")) < 0.5 * _roughness(pixels):
        return Heightmap(path, swapped, "big-endian 16-bit", "White", 65535)
    return Heightmap(path, pixels, "little-endian 16-bit", "White", 65535)


def _roughness(pixels: np.ndarray) -> float:
    """Return the mean step between neighbours, as a share of the range, along some lines."""
    apart = len(pixels) // 128 + 1
    lines = np.concatenate([pixels[::apart], pixels.T[::apart]]).astype(float)
    return float(abs(np.diff(lines)).mean() / max(np.ptp(lines), 1.0))


def _read_picture(path: Path) -> Heightmap:
    from PIL import Image

    with blaming(path), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        head = file.read(2)
        try:
            picture = Image.open(file, formats=("PNG", "TIFF", "PPM", "BMP", "JPEG"))
            _require_small(path, max(picture.size))
            is_deep = picture.mode[0] in "IF"
            cut_down = not is_deep and any(";16" in str(layout) for *_, layout in picture.tile)
            pixels = np.asarray(
                picture if is_deep or picture.mode == "L" else picture.convert("RGB")
            )
        except Image.DecompressionBombError:
            _require_small(path, MAX_SIDE + 1)
        except (OSError, ValueError, SyntaxError):
            reason = "this is not a picture, or it is damaged"
            if head in (b"II", b"MM"):
                reason = "it is damaged, or an unusual TIFF; save it as grey, in 16 or 32 bits"
            raise InputError(f"{path}: {reason}") from None
    if cut_down:
        raise InputError(f"{path}: it has several 16-bit channels; save it as grey, with no alpha")
    if pixels.ndim == 3:
        if np.ptp(pixels, axis=2).mean() > 2.0:
            raise InputError(f"{path}: it is in colour, and a heightmap must be grey")
        pixels = pixels[..., 1]
    if picture.mode == "F":
        _refuse_any(path, pixels, ~(abs(pixels) < 1e6), "and must be a finite height")
        is_share = pixels.min() >= 0.0 and pixels.max() <= 1.0
        return Heightmap(path, pixels, "float", "A value of 1", int(is_share))
    if picture.mode == "I" and (tags := getattr(picture, "tag_v2", None)):
        return _with_no_white(path, pixels, tags[_BITS][0], _SIGNED in tags.get(_SAMPLE_FORMAT, ()))
    bits = 16 if is_deep else 8
    return Heightmap(path, pixels, f"{bits}-bit", "White", 2**bits - 1)


def _with_no_white(path: Path, pixels: np.ndarray, bits: int, signed: bool) -> Heightmap:
    """Return signed or 32-bit integers, of whose range a file may use any small part."""
    if signed:
        _refuse_any(path, pixels, pixels == -(2 ** (bits - 1)), "which marks a hole; fill it in")
    else:
        pixels = pixels.view(np.uint32)  # Pillow reads them as signed.
    white = max(int(pixels.max()), -int(pixels.min()), 1)
    return Heightmap(
        path, pixels, "signed " * signed + f"{bits}-bit", f"A value of {white:,}", white
    )


def _refuse_any(path: Path, pixels: np.ndarray, wrong: np.ndarray, reason: str) -> None:
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        where = f"{path}: row {row + 1}, column {column + 1}"
        raise InputError(f"{where}: it is {pixels[row, column]:g}, {reason}")


def _require_small(path: Path, side: int) -> None:
    if side > MAX_SIDE:
        raise InputError(f"{path}: it is larger than the limit of {MAX_SIDE:,} pixels a side")
