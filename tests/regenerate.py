"""python -m tests.regenerate: rewrite the reference page, the screenshot and the references."""

import sim
from sandbox.ui.headless import Headless
from tests.places import ROOT
from tests.reference import REFERENCE_PAGE, reference_text
from tests.screenshots.pictures import (
    FOLDER,
    OVERLAY_PICTURES,
    PICTURES,
    SIZE,
    overlay_path,
    overlay_pictures,
    source_of,
)

README_PICTURE = ("playground", 8.2, "camera.yaw=212", "camera.distance=6.8", "camera.pitch=12")


def save(picture, size, path):
    with Headless(source_of(*picture), size) as screen:
        screen.image().save(path, optimize=True)
    print(f"Wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    sim.precompile()
    REFERENCE_PAGE.write_text(reference_text(), encoding="utf-8")
    save(README_PICTURE, (1600, 900), ROOT / "docs" / "sandbox.png")
    for name, picture in PICTURES.items():
        save(picture, SIZE, FOLDER / f"{name}.png")
    for name in OVERLAY_PICTURES:
        overlay_pictures(name)[0].save(overlay_path(name), optimize=True)
