import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim
from sandbox import import_physx, load_vehicle
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument, load_scene
from sandbox.errors import InputError
from sandbox.timeline.log_parting import parting, partings
from sandbox.timeline.recording import Recording
from sandbox.timeline.resume import edits_to_resume, simulated_on
from sandbox.timeline.run import Run
from sim.vehicle import Restart, Start, vehicle_of
from tests.places import HATCHBACK, OWN_CASES, SHARED_CASES, needs_shared
from tests.sandbox.timeline.logs import case_as_log, jounce, write_rows

HEIGHT = 3.25
POSE = ["time", "px", "py", "pz", "qx", "qy", "qz", "qw"]
# Each takes our x (left), y (up) and z (forward) to a game's axes.
Z_UP = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
UNREAL = np.array([[0, 0, 1], [-1, 0, 0], [0, 1, 0]])
UNITY = np.diag([-1, 1, 1])


def drive(vehicle, rate=60, seconds=6, respawn=None):
    """Return the frames of a weave, with an automatic shift, on ground that is not at 0."""
    ground = Prop(shapes=(sim.Shape(sim.Plane()),), motion="static", position=(0, HEIGHT, 0))
    entrant = Entrant(vehicle, position=(5, HEIGHT, -8), heading=30.0)
    run = Run(SceneDocument(rate=rate, actors=(ground,), vehicles=(entrant,)))
    car, frames = vehicle_of(run.scene, 2), []
    car.restart(
        Start(run.cast.vehicles[0].start.position, run.cast.vehicles[0].start.rotation, gear=1)
    )
    for step in range(seconds * rate):
        if step == respawn:
            run.scene.apply(Restart(2, Start((50, HEIGHT + 0.55, 0), gear=1)))
        car.drive(throttle=0.6, steer=round(0.12 * np.sin(1.5 * step / rate), 3))
        run.advance()
        frames.append(run.frame())
    return frames


@pytest.fixture(scope="module")
def frames():
    return drive(load_vehicle("saloon"))


def rows_of(frames, axes=None, scale=1.0, rate=60, only=None):
    axes, rows = np.eye(3) if axes is None else axes, []
    hand = round(np.linalg.det(axes))
    for frame in frames:
        car, row = frame.vehicles[0], {"time": frame.step / rate}
        turn = axes @ Rotation.from_quat(car["rotation"].copy()).as_matrix() @ axes.T
        for prefix, values in (
            ("p", axes @ car["position"] * scale),
            ("q", Rotation.from_matrix(turn).as_quat()),
            ("v", axes @ car["velocity"] * scale),
            ("w", axes @ car["angular_velocity"] * hand),
        ):
            row |= {prefix + axis: it for axis, it in zip("xyzw", values, strict=False)}
        row |= {it: car[it] for it in ("throttle", "brake", "engine_speed", "gear")}
        row |= {"steer": car["steer"] * hand, "gear_request": "auto"}
        for i, wheel in enumerate(frame.wheels):
            row |= {f"jounce{i}": wheel["jounce"] * scale, f"omega{i}": wheel["spin"]}
            row[f"steer{i}"] = wheel["steer"] * hand
        rows.append({name: it for name, it in row.items() if not only or name in only})
    return rows


def imported(folder, rows, *options, vehicle=("saloon",), **dialect):
    log, out = write_rows(folder / "log.csv", rows, **dialect), folder / "run.mcap"
    result = jounce("import", log, "--vehicle", *vehicle, "-o", out, "--force", *options)
    assert result.exit_code == 0, result.output
    return Recording(out), result.stdout


def greatest(recording, first, second):
    found = partings(recording.cast, first, second, recording.document.rate)
    return {it.channel: it.greatest for it in found}


def stored(recording, start=None):
    return map(recording.frame, range(start or recording.steps[0], recording.steps.stop))


@pytest.mark.parametrize(
    ("axes", "scale", "frame"),
    [
        (None, 1, "+z,+y"),
        (Z_UP, 1, "x,z"),
        (UNREAL, 100, "+X,+Z,left-handed"),
        (UNITY, 1, "z,y,left"),
    ],
)
def test_a_log_in_any_frame_gives_the_drive_back(tmp_path, frames, axes, scale, frame):
    rows = rows_of(frames, axes, scale)
    recording, report = imported(tmp_path, rows, "--frame", frame, "--scale", scale)
    assert "Warning" not in report and f"height of {HEIGHT:.3f} m" in report
    assert recording.steps == range(1, 361) and recording.frame(9).state_hash == ""
    assert max(greatest(recording, stored(recording), frames).values()) < 1e-3
    ours, theirs = recording.frame(200).wheels, frames[199].wheels
    assert ours["centre"] == pytest.approx(theirs["centre"], abs=1e-3)
    assert ours["load"] == pytest.approx(theirs["load"], rel=0.1)
    assert greatest(recording, simulated_on(recording, 60), frames[59:])["position"] < 0.02


def test_a_physx_car_is_mirrored_with_its_left_handed_game(tmp_path):
    frames = drive(import_physx(*HATCHBACK))
    rows = [it | {"gear": it["gear"] + 1} for it in rows_of(frames)]
    recording, _ = imported(tmp_path, rows, "--frame", "z,y,left", vehicle=HATCHBACK)
    *_, last = simulated_on(recording, 240)
    assert last.vehicles["position"] == pytest.approx(
        frames[-1].vehicles["position"] @ UNITY, abs=0.02
    )
    assert last.wheels["jounce"] == pytest.approx(frames[-1].wheels["jounce"], abs=1e-3)


def test_a_pose_is_enough(tmp_path, frames):
    rows = [it | {"fuel": 3, "throtle": 1} for it in rows_of(frames, only=POSE)]
    recording, report = imported(tmp_path, rows)
    apart = greatest(recording, stored(recording, 60), frames[59:])
    assert apart["velocity"] < 0.02 and apart["angular_velocity"] < 0.01
    assert apart["wheel jounce"] < 0.004
    assert "Used: position, rotation\n" in report and "velocity, from the change of" in report
    assert "Ignored: fuel, throtle (did you mean throttle?)" in report
    assert "no throttle or brake or steer" in report


def test_uneven_rows_are_interpolated_and_said_to_be(tmp_path):
    frames = drive(load_vehicle("saloon"), rate=600, seconds=3)
    picked = np.r_[9, 9 + np.cumsum(np.random.default_rng(1).integers(4, 25, 110))]
    rows = rows_of([frames[it] for it in picked], rate=600)
    recording, report = imported(tmp_path, rows, "--rate", 60)
    assert "time steps are uneven" in report
    assert greatest(recording, stored(recording), frames[9::10])["position"] < 1e-3


def test_a_rate_is_found_from_rounded_times_and_a_date_is_dropped(tmp_path):
    rows = rows_of(drive(load_vehicle("saloon"), rate=120, seconds=2), rate=120)
    recording, report = imported(
        tmp_path, [it | {"time": f"{it['time'] + 1.7e9:.3f}"} for it in rows]
    )
    assert recording.document.rate == 120 and recording.steps == range(240)
    assert "uneven" not in report and "time 0 is the log's 1700000000.008 s" in report


def test_a_respawn_is_not_smeared_and_is_simulated_too(tmp_path):
    frames = drive(load_vehicle("saloon"), respawn=181)
    recording, report = imported(tmp_path, rows_of(frames[::3]))
    assert "put elsewhere" in report
    assert max(abs(it.vehicles["speed"][0]) for it in stored(recording)) < 20
    *_, last = simulated_on(recording, 100)
    assert last.vehicles["position"] == pytest.approx(frames[-3].vehicles["position"], abs=0.3)


def test_a_spreadsheet_s_log_reads_like_a_clean_one(tmp_path, frames):
    names = {
        "time": "Time (ms)",
        "px": "Pos X [cm]",
        "engine_speed": "RPM",
        "throttle": "Throttle (%)",
    }
    factors = {"time": 1e3, "px": 100, "engine_speed": 30 / np.pi, "throttle": 100}
    rows = [
        {names.get(k, k): str(it * factors.get(k, 1)).replace(".", ",") for k, it in row.items()}
        for row in rows_of(frames)
    ]
    log = write_rows(tmp_path / "log.txt", rows, delimiter=";")
    log.write_text("\ufeffMy drive\n\n" + log.read_text() + "\n;;\n", encoding="utf-8")
    jounce("import", log, "--vehicle", "saloon", "-o", tmp_path / "run.mcap")
    recording = Recording(tmp_path / "run.mcap")
    assert max(greatest(recording, stored(recording), frames).values()) < 1e-3
    assert recording.frame(50).vehicles["throttle"] == pytest.approx(0.6)


def test_commands_from_another_file_and_a_pose_away_from_the_centre(tmp_path, frames):
    rows = rows_of(frames, only=[*POSE, "gear", "engine_speed"])
    for row, frame in zip(rows, frames, strict=True):
        below = sim.Quat(*frame.vehicles["rotation"][0]) @ sim.Vec3(0.0, -0.5, 0.2)
        row |= {it: row[it] + part for it, part in zip(POSE[1:], below, strict=False)}
    cues = [
        {"time": (it.step - 1) / 60, "throttle": 0.6, "steer": it.vehicles["steer"][0]}
        for it in frames
    ]
    inputs = write_rows(tmp_path / "inputs.csv", cues)
    recording, _ = imported(tmp_path, rows, "--inputs", inputs, "--centre-of-mass", "0,0.5,-0.2")
    assert [it.vehicles["steer"][0] for it in stored(recording)] == pytest.approx(
        [it["steer"] for it in cues], abs=1e-6
    )
    assert greatest(recording, simulated_on(recording, 120), frames[119:])["position"] < 0.5


def test_the_level_s_mesh_is_the_ground(tmp_path, frames):
    corners = np.array([(x, HEIGHT, z) for x in (-200, 200) for z in (-200, 200)]) @ UNREAL.T * 100
    mesh = tmp_path / "level.obj"
    mesh.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f 1 2 4 3\n")
    options = "--frame", "x,z,left", "--scale", 100, "--mesh", mesh
    recording, report = imported(tmp_path, rows_of(frames, UNREAL, 100), *options)
    assert "Warning" not in report and "flat ground" not in report
    assert parting(recording.cast, stored(recording, 60), simulated_on(recording, 60), 60) is None
    _, report = imported(tmp_path, rows_of(frames, UNREAL, 100), *options, "--mesh-scale", 1)
    assert "miss the mesh" in report


@pytest.mark.parametrize(
    ("axes", "scale", "options", "warning"),
    [
        (Z_UP, 1, [], "--frame"),
        (None, 100, [], "is --scale right"),
        (None, 1, ["--frame", "x,y"], "goes sideways"),
        (UNITY, 1, ["--frame", "z,y,left", "--positive-steer", "left"], "against its steering"),
    ],
)
def test_wrong_conventions_are_questioned(tmp_path, frames, axes, scale, options, warning):
    assert warning in imported(tmp_path, rows_of(frames, axes, scale), *options)[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"px": "nan"}, "line 7: px: it is nan"),
        ({"vy": "fast"}, "line 7: vy: 'fast' is not a number"),
        ({"time": 0}, "line 7: time: it goes back"),
        ({"qw": 40}, "line 7: qx, qy, qz, qw: their length is 40"),
        ({"pz": ""}, "line 7: only a part of the pose"),
        ({"throttle": 60}, "line 7: throttle: 60 is outside 0 to 1"),
        ({"gear": 9}, "the car has no gear 9"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(tmp_path, frames, change, message):
    rows = rows_of(frames[:20])
    rows[5] |= change
    with pytest.raises(InputError, match=re.escape(message)):
        imported(tmp_path, rows)
    assert [it.name for it in tmp_path.iterdir()] == ["log.csv"]


def test_bad_arguments_are_named(tmp_path, frames):
    rows = rows_of(frames[:20])
    with pytest.raises(InputError, match="no column qw"):
        imported(tmp_path, rows_of(frames[:20], only=POSE[:-1]))
    for option, value in ("--frame", "x,x"), ("--scale", 0), ("--rate", 0), ("--centre-of-mass", 1):
        with pytest.raises(InputError, match=option):
            imported(tmp_path, rows, option, value)
    imported(tmp_path, rows)
    with pytest.raises(InputError, match="--force"):
        jounce("import", tmp_path / "log.csv", "--vehicle", "saloon", "-o", tmp_path / "run.mcap")
    with pytest.raises(InputError, match="nothing that can be imported"):
        jounce("import", tmp_path / "run.mcap", "-o", tmp_path / "other.mcap")


def test_verify_names_the_time_and_channel_of_a_bug(tmp_path, frames):
    rows = rows_of(frames)
    recording, _ = imported(tmp_path, rows)
    result = jounce("verify", recording.path, "--from", 1)
    assert result.exit_code == 0 and "stays with the log to 6.000 s" in result.output
    for row in rows[239:]:
        row["jounce2"] += 0.03
    imported(tmp_path, rows)
    result = jounce("verify", recording.path)
    assert result.exit_code == 1 and "at 4.000 s, in wheel 2's jounce" in result.output
    assert jounce("verify", recording.path, "--for", 3).exit_code == 0
    with pytest.raises(InputError, match="--from: nothing follows"):
        jounce("verify", recording.path, "--from", 7)


OWN = ["slalom", "handbrake_turn", "manual_shift_clutch", "tank_pivot", "slope_park_high_damping"]
SHARED = ["launch_autobox", "reverse", "step_steer", "direct_drive_nonlinear"]


@pytest.mark.parametrize(
    "case",
    [OWN_CASES / it for it in OWN]
    + [pytest.param(SHARED_CASES / it, marks=needs_shared) for it in SHARED],
    ids=lambda it: it.name,
)
def test_simulating_on_from_a_row_of_physx_tracks_it_for_seconds(tmp_path, case):
    jounce("import", *case_as_log(case, tmp_path / "log.csv"), "-o", tmp_path / "run.mcap")
    recording = Recording(tmp_path / "run.mcap")
    step = recording.steps[len(recording.steps) // 6 * 3]
    found = partings(recording.cast, stored(recording, step), simulated_on(recording, step), 60)
    assert found[0].step is None and len(recording.steps) > 340
    assert next(it.greatest for it in found if it.channel == "position") < 0.02


@pytest.mark.parametrize("name", ["playground", "machines"])
def test_a_frame_is_resumed_with_its_tuning_actors_and_joints(name):
    run, fresh = Run(load_scene(name)), Run(load_scene(name), scripted=False)
    run.scene.configure("solver.type", "pgs")
    for vehicle in run.cast.vehicles[:1]:
        vehicle_of(run.scene, vehicle.id).tune("engine.peak_torque", 222.0)
    for joint in run.frame().joints["id"][:1]:
        run.scene.apply(sim.BreakJoint(int(joint)))
    run.advance(150)
    frame = run.frame()
    for edit in edits_to_resume(run.cast, frame):
        fresh.scene.apply(edit)
    again = fresh.frame()
    assert again.tuning == frame.tuning
    assert again.joints["broken"].tolist() == frame.joints["broken"].tolist()
    assert again.actors["position"] == pytest.approx(frame.actors["position"], abs=1e-4)
    for it in run, fresh:
        it.scene.step(it.dt, 20)
    for table, channel, most in ("vehicles", "position", 0.005), ("wheels", "rotation", 0.02):
        found, wanted = (getattr(it.frame(), table)[channel] for it in (fresh, run))
        assert abs(found) == pytest.approx(abs(wanted), abs=most)


def test_a_shift_under_way_ends_when_it_did(frames):
    gears = [it.vehicles["gear"][0] for it in frames]
    middle = gears.index(0) + 5
    ground = Prop(shapes=(sim.Shape(sim.Plane()),), motion="static", position=(0, HEIGHT, 0))
    run = Run(SceneDocument(actors=(ground,), vehicles=(Entrant(load_vehicle("saloon")),)))
    for edit in edits_to_resume(run.cast, frames[middle], frames[middle - 1 :: -1], run.dt):
        run.scene.apply(edit)
    for gear in gears[middle + 1 : middle + 45]:
        run.advance()
        assert run.frame().vehicles["gear"] == gear
    assert gear == 2
