"""Tracks from centre lines, and the lap timer."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial import KDTree

from sandbox.documents.scene_file import Circuit
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.documents.worlds.centre_line import is_centre_line, read_centre_line
from sandbox.documents.worlds.world import Choices
from sandbox.errors import InputError
from sandbox.timeline.laps import Laps, clock
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sim.vehicle import vehicle_of
from tests.places import SHARED_FILES, needs_shared_files
from tests.sandbox.cli.test_worlds import ground_at, imported
from tests.worlds import HEADER, circle, figure_of_eight, track_text

RING = track_text(circle())


def track(jounce, text, *options):
    Path("track.csv").write_text(text)
    return imported(jounce, "track.csv", *options)


def drive(run, seconds):
    """Return the surfaces that the wheels were on, and the vehicle's places."""
    surfaces, places = set(), []
    for _ in range(4 * seconds):
        run.advance(15)
        places.append(place := run.frame().vehicles["position"][0])
        for offset in (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1):
            hit = run.scene.raycast(place + offset, (0, -1, 0), dynamic=False)
            surfaces.add(hit.material.surface)
    return surfaces, np.array(places)


def laps_of(run):
    return run.frame().tuning.laps.get(run.cast.vehicles[0].id, Laps())


def test_left_and_right_are_the_drivers_and_bends_have_kerbs(jounce):
    run, out = track(jounce, RING)
    assert "A closed track of 60 points, 251 m long" in out
    # Anticlockwise, the left is the inside. North is +z, and east is -x.
    assert run.document.vehicles[0].position[0] < -35 and abs(run.document.vehicles[0].heading) < 20
    for turn in np.random.default_rng(1).uniform(0.1, 6.2, 20):
        radii = 32.5, 33.5, 34.1, 43.9, 44.5, 45.5
        hits = [ground_at(run, -it * math.cos(turn), it * math.sin(turn)) for it in radii]
        surfaces = [it.material.surface for it in hits]
        assert surfaces == ["grass", "kerb", "asphalt", "asphalt", "kerb", "grass"]
        assert hits[1].position.y > 0.01 > abs(hits[2].position.y)


def test_a_lap_takes_its_closed_form_and_replays(jounce):
    track(jounce, RING)
    _, out, _ = jounce("run", "world.toml", "--seconds", 40, "--record", "a.mcap", "--json")
    standing, flying = json.loads(out)["vehicle"]["laps"]
    assert flying == pytest.approx(2 * math.pi * math.sqrt(39 / 5), rel=0.01) and standing > flying
    assert f"Lap 2: {clock(flying)} (best)" in jounce("run", "world.toml", "--seconds", 40)[1]
    recording = Recording(Path("a.mcap"))
    assert [
        len(it.times) for step in (600, 2400) for it in recording.frame(step).tuning.laps.values()
    ] == [0, 2]
    assert jounce("verify", "a.mcap")[0] == 0


def test_rewinding_takes_laps_back_and_a_reset_abandons_one(jounce):
    run, _ = track(jounce, RING)
    run.advance(600)
    checkpoint = run.checkpoint()
    run.advance(900)
    later = laps_of(run)
    run.restore(checkpoint)
    assert not laps_of(run).times
    run.play(1500, [])
    assert laps_of(run) == later and len(later.times) == 1
    run.reset()
    assert laps_of(run) == Laps(times=later.times)


def test_gates_out_of_order_make_no_lap(jounce):
    scene = track(jounce, RING)[0].document
    run = Run(replace(scene, circuit=Circuit(("start", "split 2", "split 1"))))
    run.advance(2700)
    assert laps_of(run).began > 2000 and not laps_of(run).times
    misspelt = "circuit.gates.1=spilt 1"
    assert (
        "did you mean 'split 1'"
        in jounce("run", "world.toml", "--seconds", 1, "--set", misspelt)[2]
    )


@pytest.mark.parametrize("vehicle", ["hatchback", "kart"])
def test_a_figure_of_eight_is_lapped_over_and_under_its_bridge(jounce, vehicle):
    text = track_text(figure_of_eight(), header="x,y,elevation,right,left")
    run, _ = track(jounce, text, "--vehicle", vehicle)
    surfaces, places = drive(run, 65)
    assert surfaces == {"asphalt"} and len(laps_of(run).times) == 1
    assert np.ptp(places[:, 1]) == pytest.approx(8, abs=0.2)


def test_an_open_line_is_timed_to_its_finish(jounce):
    run, out = track(jounce, "x;y\n0;0\n0;100\n20;200\n", "--width", 8)
    assert "An open track" in out and drive(run, 25)[0] == {"asphalt"}
    assert len(laps_of(run).times) == 1 and laps_of(run).began is None


def line_in(folder, text):
    (path := folder / "a.csv").write_bytes(text.encode())
    assert is_centre_line(path)
    return read_centre_line(path, Choices(load_vehicle("kart")), [])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + RING.upper().replace("\n", "\r\n\r\n"),
        "My track\n\n" + RING.replace(",", ";").replace(".", ","),
        RING.replace(HEADER, "# x_m,y_m,w_tr_right_m,w_tr_left_m"),
        RING.removeprefix(HEADER),
        RING + RING.splitlines()[1],
        track_text(circle().repeat(2, 0)),
        track_text(circle() * 100, 600, 400, "X (cm),Y (cm),WidthLeft (cm),WidthRight (cm)"),
        track_text(circle() * (-1, 1), header="x,z,right,left"),
    ],
    ids=range(8),
)
def test_other_spellings_give_the_same_line(tmp_path, text):
    clean, found = line_in(tmp_path, RING), line_in(tmp_path, text)
    assert found.closed and found.points == pytest.approx(clean.points, abs=1e-3)
    assert found.widths == pytest.approx(clean.widths)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RING.replace("4.0000", "nan", 1), "line 2: right width: it is nan"),
        (RING.replace("4.0000", "-1", 1), "line 2: widths .* must make 2 to 200 m"),
        (RING.replace("left width", "lfet width"), "must name x and y, then"),
        (RING.replace("x,y", "x (deg),y"), "the unit must be"),
        (track_text(circle(4e4)), "outside 30 to 100,000 m"),
        ("x,y\n0,0\n0,100\n", "give --width"),
        ("x,y,width\n0,0,9\n", "0.0 m long"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        line_in(tmp_path, text)


@needs_shared_files
def test_a_car_laps_monza(jounce):
    run, out = imported(jounce, SHARED_FILES / "Monza.csv")
    assert "A closed track of 1,159 points, 5,791 m long" in out
    surfaces, places = drive(run, 215)
    assert surfaces == {"asphalt"}
    rows = np.loadtxt(SHARED_FILES / "Monza.csv", delimiter=",")
    assert KDTree(places[:, ::2] * (-1, 1)).query(rows[:, :2])[0].max() < 10
    progress = vehicle_of(run.scene, run.cast.vehicles[0].id).read_progress()
    assert [it / 60 for it in laps_of(run).times] == pytest.approx([progress["last_lap"]], abs=1)
