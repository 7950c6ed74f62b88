import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.render import skid_marks
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.frame import Moment
from sandbox.timeline.live import Live
from sim.vehicle import Commands, Drive
from tests.sandbox.render.test_bodies import GROUND, run_of

CAR, BRAKING = 2, 60


def ticked(live, steps):
    for _ in range(steps):
        live.tick()
    return live


def sliding():
    """Return a run in which a car rolls for a second, and has then locked its wheels for one."""
    live = Live(run_of(load_vehicle("saloon"), GROUND, heading=30.0))
    live.submit(sim.SetVelocity(CAR, (12.5, 0, 21.65), (0, 0, 0)))
    live.submit(Drive(CAR, Commands(clutch=1.0)))
    ticked(live, BRAKING).submit(Drive(CAR, Commands(brake=1.0, handbrake=1.0, clutch=1.0)))
    return ticked(live, 61)


def stage_of(live):
    return Stage(live.document, live.cast, live)


def marks(stage, step, only=None):
    """Return the two ends of each piece."""
    frame, sketch = stage.history.frame(step), Sketch()
    skid_marks.draw_skid_marks(sketch, Moment(frame, frame, 1.0), stage, Lens(only))
    rows = sketch.marker_instances()["stain"].astype(float)
    if not len(rows):
        return np.zeros((0, 2, 3))
    half = Rotation.from_quat(rows[:, 3:7]).apply(rows[:, 7:10] * (0, 0, 1))
    return np.stack([rows[:, :3] - half, rows[:, :3] + half], 1)


def test_marks_follow_the_tires_from_where_they_slide_and_not_while_they_roll():
    stage = stage_of(live := sliding())
    rolled, slid = marks(stage, BRAKING), marks(stage, 121)
    assert len(rolled) == len(marks(stage, 30))  # Only those of spinning up.
    trail = np.concatenate([live.frame(it).wheels["road_point"] for it in range(BRAKING, 122)])
    gaps = np.linalg.norm(slid[len(rolled) :].reshape(-1, 1, 3) - trail, axis=-1)
    assert gaps.min(1).max() < 1e-4
    assert gaps.min(0)[-4:].max() < 1e-4
    assert not len(marks(stage, 121, only=1))


def test_after_any_scrubbing_they_are_those_of_a_fresh_look(monkeypatch):
    monkeypatch.setattr(skid_marks, "SECONDS", 0.5)  # So that the ring wraps.
    stage = stage_of(live := sliding())
    for step in np.random.default_rng(0).integers(0, 122, 40).tolist():
        assert marks(stage, step) == pytest.approx(marks(stage_of(live), step))


def test_they_fade_away_and_their_memory_is_fixed(monkeypatch):
    monkeypatch.setattr(skid_marks, "SECONDS", 1.0)
    monkeypatch.setattr(skid_marks, "MOST_WHEELS", 2)
    stage = stage_of(live := sliding())
    assert 20 < len(marks(stage, 121)) <= 2 * 21
    assert not len(marks(stage, ticked(live, 400).steps[-1]))
    assert skid_marks.skid_marks_for(stage, None).pieces.shape[:2] == (21, 2)


def test_no_mark_joins_where_a_car_was_to_where_it_is_put():
    live = sliding()
    car = live.frame(121).vehicles[0]
    live.submit(sim.SetPose(CAR, tuple(car["position"] + (50, 0, 0)), tuple(car["rotation"])))
    pieces = marks(stage_of(ticked(live, 12)), 133)
    assert pieces[..., 0].max() > 50
    assert np.linalg.norm(pieces[:, 1] - pieces[:, 0], axis=1).max() < 2
