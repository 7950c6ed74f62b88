import numpy as np
import pytest

from sandbox import InputError
from sandbox.documents.worlds.height_files import read_heightmap
from tests.worlds import hills

HILLS = hills(65)


def save_tiff(path, pixels):
    """Write the samples as they are, which Pillow will not do for every type."""
    side, bits, form = len(pixels), 8 * pixels.itemsize, "uif".index(pixels.dtype.kind) + 1
    tags = {256: side, 257: side, 258: bits, 262: 1, 273: 110, 278: side, 279: pixels.nbytes}
    entries = np.array(
        [(tag, 4, 1, it) for tag, it in (tags | {339: form}).items()], "<u2,<u2,<u4,<u4"
    )
    path.write_bytes(b"II*\0\x08\0\0\0\x08\0" + entries.tobytes() + bytes(4) + pixels.tobytes())
    return path


def shares_in(path):
    heightmap = read_heightmap(path)
    return heightmap.pixels / heightmap.white


@pytest.mark.parametrize(
    ("kind", "top"),
    [("<u4", 2**32 - 1), ("<u4", 900_000), ("<i4", 2**31 - 1), ("<i2", 3000), ("<f4", 1)],
)
def test_the_top_of_a_deep_tiff_is_white(tmp_path, kind, top):
    path = save_tiff(tmp_path / "a.tif", (HILLS * top).astype(kind))
    assert shares_in(path) == pytest.approx(HILLS, abs=1e-3)


def test_floats_beyond_1_are_metres(tmp_path):
    heightmap = read_heightmap(save_tiff(tmp_path / "a.tif", (HILLS * 80).astype("<f4")))
    assert (heightmap.white, heightmap.usual_height(500), heightmap.pixels.max()) == (0, 1, 80)


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (
            np.array([[5, 5], [-32768, 5]], "<i2"),
            "row 2, column 1: it is -32768, which marks a hole",
        ),
        (HILLS, "unusual TIFF"),
    ],
)
def test_a_tiff_that_cannot_serve_says_why(tmp_path, pixels, message):
    with pytest.raises(InputError, match=message):
        read_heightmap(save_tiff(tmp_path / "a.tif", pixels))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("top", "noise"), [(60000, 0), (60000, 2000), (2000, 5)])
def test_raw_heights_are_read_in_either_byte_order(tmp_path, order, top, noise):
    pixels = (HILLS * top + np.random.default_rng(2).uniform(0, noise, HILLS.shape)).round()
    pixels.astype(f"{order}u2").tofile(tmp_path / "a.raw")
    assert shares_in(tmp_path / "a.raw") == pytest.approx(pixels / 65535)
    assert ("big" in read_heightmap(tmp_path / "a.raw").kind) == (order == ">")
