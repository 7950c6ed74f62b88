"""The Cloth panel, and what is drawn of a cloth."""

import numpy as np
import pytest

from sandbox.documents.scene_file import load_scene
from sandbox.render.cloth import Skin, points_of
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sim.cloth import cloth_of
from tests.sandbox.timeline.test_cloth import BANNER
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.test_tuning import enter


def test_the_panel_tunes_undoes_and_restarts():
    run = Run(load_scene("barrel"))
    barrel = cloth_of(run.scene, run.cast.members[0].id)
    whole = barrel.read()["volume"]
    run.advance(60)
    with hands_on(Live(run)) as hands:
        hands.open("Cloth")
        enter(hands, f"member #{barrel.id}:density", "12")
        assert barrel.params.density == 12
        hands.press("z", ctrl=True)
        assert barrel.params.density == 8
        assert barrel.read()["volume"] < 0.96 * whole
        hands.click(f"restart member {barrel.id}")
        assert barrel.read()["volume"] > 0.98 * whole


def test_both_faces_of_every_triangle_are_drawn_where_it_is_however_it_has_torn():
    run, skin = Run(BANNER), Skin(BANNER.cloths[0])
    banner = cloth_of(run.scene, run.cast.members[0].id)
    for change in ("valid_bounds.low.1", -9), ("valid_bounds.low.1", 0.5):
        banner.change(*change), run.advance(150)
        points = points_of(frame := run.frame(), banner.id)
        assert skin.tear(frame.table("cloth_corners"), len(points))
        front, back = np.split(skin.rows_at(points, 0).reshape(-1, 10)[skin.indices, :3], 2)
        assert front == pytest.approx(banner.positions[banner.triangles], abs=1e-5)
        assert np.array_equal(back, front[:, ::-1])
    assert banner.read()["splits"] and banner.read()["lost"]
