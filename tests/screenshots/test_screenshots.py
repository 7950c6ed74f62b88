import pytest
from PIL import Image

from sandbox.render.overlays import OVERLAYS
from sandbox.ui.headless import Headless
from tests.sandbox.ui.hands import hands_on
from tests.screenshots.pictures import (
    FOLDER,
    MOST_PIXELS,
    PICTURES,
    SIZE,
    overlay_path,
    overlay_pictures,
    source_of,
    strong_differences,
)


@pytest.mark.parametrize("name", PICTURES)
def test_the_picture_matches_its_reference(name, tmp_path):
    with Headless(source_of(*PICTURES[name]), SIZE) as screen:
        screen.image().save(found := tmp_path / f"{name}.png")
    assert (
        strong_differences(Image.open(found), Image.open(FOLDER / f"{name}.png")) <= MOST_PIXELS
    ), found


# No scene here has a driver, and the bots' boxes are scrolled away. The next test has those.
ELSEWHERE = "Driving lines", "Path graph", "Bot paths"
IN_THESE_SCENES = [it for it in OVERLAYS if it.starts_on and it.name not in ELSEWHERE]
HOMES = {"Obstacles": "walkabout", "Server's state": "derby"}


@pytest.mark.parametrize("overlay", IN_THESE_SCENES, ids=lambda it: it.name)
def test_switching_off_any_overlay_fails_the_comparison_within_the_3d_view(overlay):
    name = "cornering" if overlay.draw_wheels else HOMES.get(overlay.name, "machines")
    with hands_on(source_of(*PICTURES[name]), SIZE) as hands:
        view, reference = hands.desk.spots["viewport"], Image.open(FOLDER / f"{name}.png")
        hands.wait = lambda pictures=2: hands.screen.draw(pictures)  # Time stands still.
        differences = []
        for _ in ("off", "on again"):
            hands.click(overlay.name)
            hands.click_at(640, 10)  # The menu bar, so that no tooltip is left.
            differences.append(
                strong_differences(hands.screen.image().crop(view), reference.crop(view))
            )
    assert differences[0] > 2 * MOST_PIXELS
    assert differences[1] <= MOST_PIXELS


@pytest.mark.parametrize("name", [it.name for it in OVERLAYS])
def test_each_overlay_shows_and_matches_its_reference(name, tmp_path):
    with_it, without = overlay_pictures(name)
    with_it.save(found := tmp_path / "found.png")
    assert strong_differences(with_it, without) > 2 * MOST_PIXELS, found
    assert strong_differences(with_it, Image.open(overlay_path(name))) <= MOST_PIXELS, found


def test_the_colliders_appear_only_once_they_are_switched_on():
    with hands_on(source_of(*PICTURES["cornering"]), SIZE) as hands:
        view, before = hands.desk.spots["viewport"], hands.screen.image()
        hands.wait = lambda pictures=2: hands.screen.draw(pictures)
        assert not hands.desk.overlays_on["Colliders"]
        hands.click("more Bodies")
        hands.click("Colliders")
        hands.click_at(640, 10)
        assert strong_differences(hands.screen.image().crop(view), before.crop(view)) > 500
