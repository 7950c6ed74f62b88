"""python -m tests.regenerate [PART...]: rewrite the reference, tour, scenes and overlays."""

import sys

import sim
from sandbox.ui.headless import Headless
from tests import tour
from tests.reference import REFERENCE_PAGE, reference_text
from tests.screenshots import pictures


def write_reference():
    REFERENCE_PAGE.write_text(reference_text(), encoding="utf-8")


def write_tour():
    for picture in tour.PICTURES:
        picture(tour.SIZE).save(tour.path_of(picture), quality=90)


def write_scenes():
    for name, picture in pictures.PICTURES.items():
        with Headless(pictures.source_of(*picture), pictures.SIZE) as screen:
            screen.image().save(pictures.FOLDER / f"{name}.png", optimize=True)


def write_overlays():
    for name in pictures.OVERLAY_PICTURES:
        pictures.overlay_pictures(name)[0].save(pictures.overlay_path(name), optimize=True)


PARTS = {
    "reference": write_reference,
    "tour": write_tour,
    "scenes": write_scenes,
    "overlays": write_overlays,
}

if __name__ == "__main__":
    sim.precompile()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print(f"Wrote the {part}")
