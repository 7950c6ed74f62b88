"""The traces, and what is derived from them."""

import numpy as np
import pytest
from msgspec.structs import replace

from sandbox.documents.scene_file import Entrant, SceneDocument, load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sandbox.timeline.traces import Traces
from sandbox.timeline.wheel_modes import MODES, damper_shares, histogram_of, modes_of, runs_of
from sim import RemoveActor
from sim.vehicle import Commands, Drive
from tests.places import SAMPLES

SCENE = load_scene(SAMPLES / "scene_v1.toml")


def played(scene, steps):
    live = Live(Run(scene))
    for _ in range(steps):
        live.tick()
    return live


@pytest.mark.parametrize("behaviour", ["corrected", "physx"])
def test_a_car_that_is_dropped_driven_and_locked_goes_through_every_mode(behaviour):
    car = replace(load_vehicle("saloon"), behaviour=behaviour, components={})
    run = Run(
        SceneDocument(actors=SCENE.actors[:1], vehicles=(Entrant(vehicle=car, position=(0, 1, 0)),))
    )

    def modes_after(steps, **commands):
        run.scene.apply(Drive(2, Commands(**commands)))
        run.advance(steps)
        return [MODES[it] for it in modes_of(run.frame().wheels.__getitem__)]

    assert modes_after(5) == ["Air"] * 4
    assert modes_after(240, brake=1.0) == ["Held"] * 4
    assert modes_after(360, throttle=0.4) == ["Rolling"] * 4
    assert modes_after(20, handbrake=1.0, clutch=1.0) == ["Rolling"] * 2 + ["Sliding"] * 2
    assert modes_after(600, brake=1.0, clutch=1.0) == ["Held"] * 4


def test_runs_cover_the_samples():
    assert runs_of(np.array([0, 0, 2, 1, 1])) == [(0, 2, 0), (2, 3, 2), (3, 5, 1)]
    assert runs_of(np.zeros(0, int)) == []


def test_a_sine_wave_has_the_arcsine_histogram():
    speeds = 0.2 * np.sin(np.linspace(0, 2 * np.pi, 20_000, endpoint=False) + 1e-4)
    edges = np.r_[-0.2, (np.arange(-5, 5) + 0.5) * 0.02, 0.2]
    expected = 100 * np.diff(np.arcsin(edges / 0.2)) / np.pi
    assert histogram_of(speeds, 0.02, 5) == pytest.approx(expected, abs=0.02)
    slow = 100 * np.arcsin(0.25) / np.pi
    assert damper_shares(speeds) == pytest.approx([50 - slow, slow, slow, 50 - slow], abs=0.02)
    assert damper_shares(np.array([-1, 0.01, 0.01, 0])) == [25, 0, 50, 0]


def test_a_paused_window_moves_only_to_hold_the_cursor():
    live = played(SCENE, 200)
    traces, player, windows = Traces(live), live.cast.vehicles[0], []
    traces.seconds = 1.0
    traces.show(200, player)
    live.toggle_pause()
    for step in 150, 100, 130, 170, 0:
        traces.show(step, player)
        windows.append((traces.steps[0], traces.steps[-1]))
        speeds = [live.frame(it).vehicles["speed"][0] for it in traces.steps]
        assert traces.of_vehicle("speed").tolist() == speeds
    assert windows == [(140, 200), (100, 160), (100, 160), (110, 170), (1, 60)]


def test_a_wide_window_is_thinned_and_a_removed_actor_leaves_a_gap():
    live = played(SCENE, 30)
    live.submit(RemoveActor(2))
    live.tick()
    live.submit(RemoveActor(5))
    for _ in range(5):
        live.tick()
    traces = Traces(live)
    traces.seconds = 60.0
    traces.show(36, None)
    heights = traces.values(
        [it.heading for it in traces.series].index("actor5.ball.position.y [m]")
    )
    assert traces.steps.tolist() == list(range(3, 37, 3))
    assert heights[:10] == pytest.approx(3 - 9.81 / 2 * traces.times[:10] ** 2, abs=0.05)
    assert np.isnan(heights[10:]).all()
