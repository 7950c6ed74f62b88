"""Runs a case through the public API, in metres. It never reads the case's reference trace."""

import json

import numpy as np

import sim
from sandbox import import_physx
from sim.vehicle import Start, add_vehicle

DIRECT_GEARS = {"reverse": -1, "neutral": 0, "forward": 1}
# Column name: our channel, and whether it carries the length unit.
WHEEL_COLUMNS = {
    "jounce": ("jounce", True),
    "omega": ("spin", False),
    "steer": ("steer", False),
    "long_slip": ("longitudinal_slip", False),
    "lat_slip": ("slip_angle", False),
    "load": ("load", True),
    "long_force": ("longitudinal_force", True),
    "lat_force": ("lateral_force", True),
}


def run_case(folder):
    """Return the rows of our trace, in the case's own units."""
    case = json.loads((folder / "case.json").read_text())
    metres = 1 / case["length_scale"]
    solver = case["solver"]
    scene = sim.Scene(
        sim.Settings(
            gravity=np.multiply(case["gravity"], metres),
            solver=sim.Solver(
                solver["type"].lower(), solver["position_iterations"], solver["velocity_iterations"]
            ),
            wake_time=case["sleep"]["wake_counter_reset"],
        )
    )
    for solid in case["ground"]:
        add_ground(scene, solid, metres)
    car = build_vehicle(scene, folder, case, metres)
    neutral = len(car.params.gearbox.reverse) if car.params.drive == "engine" else 1

    rows = []
    for step in range(case["steps"]):
        for command in case["commands"]:
            if command["step"] == step:
                car.drive(**controls_of(command, neutral))
        scene.step(case["dt"])
        if (step + 1) % case["sample_every"] == 0:
            rows.append(trace_row(scene, car, neutral, case["length_scale"]))
    return rows


def unit(parts):
    return np.divide(parts, np.linalg.norm(parts))


def add_ground(scene, solid, metres):
    if solid["type"] == "plane":
        x, y, z = unit(solid["normal"])
        geometry, position = sim.Plane(), solid["point"]
        rotation = (z, 0, -x, 1 + y) if y > -0.999999 else (1, 0, 0, 0)  # Takes +y to the normal.
    else:
        geometry = sim.Box(np.multiply(solid["half_extents"], metres))
        position, rotation = solid["position"], solid["quaternion"]
    scene.add_static(
        geometry,
        material=sim.Material(tire_friction=solid["friction"]),
        position=np.multiply(position, metres),
        rotation=unit(rotation),
    )


def build_vehicle(scene, folder, case, metres):
    spec, initial = case["vehicle"], case["initial"]
    block = (
        spec["differential"] if spec["differential"] in ("four_wheel", "tank") else "multi_wheel"
    )
    files = folder / spec["base"], folder / spec["drivetrain"]
    params = import_physx(*files, differential=block).params
    car, tuning = add_vehicle(scene, params), tuning_of(case, metres)
    if spec["suspension_model"] == "legacy":
        tuning |= legacy_springs_of(json.loads(files[0].read_text()), metres)
    for path, value in tuning.items():
        car.tune(path, value)
    car.restart(
        Start(
            position=np.multiply(initial["com_position"], metres),
            rotation=unit(initial["quaternion"]),
            velocity=np.multiply(initial["linear_velocity"], metres),
            spin=initial["angular_velocity"],
            wheel_spins=initial["wheel_speeds"],
            gear=initial["gear"] - len(params.gearbox.reverse) if spec["drive"] == "engine" else 0,
            engine_speed=initial["engine_speed"] or 0.0,
        )
    )
    return car


def legacy_springs_of(base, metres):
    """Return, by our paths, the block that NVIDIA's loader and our import do not read."""
    tuning = {"suspension_model.force": "legacy"}
    for spring in base["SuspensionForceLegacyParams"]:
        strut = f"wheels.{spring['WheelId']}.suspension"
        tuning |= {
            f"{strut}.stiffness": spring["Stiffness"],
            f"{strut}.damping": spring["Damping"],
            f"{strut}.sprung_mass": spring["SprungMass"],
            f"{strut}.rest_distance": spring["RestDistance"] * metres,
        }
    return tuning


def tuning_of(case, metres):
    """Return, by our paths, all that the case says and the vehicle's JSON does not."""
    spec, body = case["vehicle"], case["body"]
    tuning = {
        "substeps": case["substeps"],
        "chassis.boxes": [],
        "chassis.update_mode": case["write_back"],
        "chassis.options": sim.BodyOptions(
            linear_damping=body["linear_damping"],
            angular_damping=body["angular_damping"],
            max_angular_speed=min(body["max_angular_speed"], 1e6),
            gyroscopic=body["gyroscopic_forces"],
            sleep_threshold=case["sleep"]["threshold"] * metres**2,
        ),
        "chassis.keep_awake_below": case["sleep"]["keep_awake_below"],
        "suspension_model.query": case["road_query"],
        "suspension_model.limit": case["suspension_limit"]["direction"],
        "suspension_model.limit_restitution": case["suspension_limit"]["restitution"],
        "tire_model.slip": spec["tire_model"],
        "tire_model.blend_speed": case["wheel_angle_blend_speed"] * metres,
        "anti_roll_bars": [
            {"wheels": (bar["wheel0"], bar["wheel1"]), "stiffness": bar["stiffness"]}
            for bar in spec["anti_roll_bars"]
        ],
    }
    for name, offset in case["tire_slip"].items():
        tuning[f"tire_model.{name}"] = offset * metres
    for direction, sticky in case["tire_sticky"].items():
        tuning[f"tire_model.{direction}_sticking"] = sticky | {"speed": sticky["speed"] * metres}
    if spec["differential"] == "four_wheel" and not spec["limited_slip"]:
        tuning["differential.rate"] = 0.0
    if spec["differential"] == "legacy_four_wheel":
        old = spec["legacy_differential"]
        centre = {"4wd": old["front_rear_split"], "front": 1.0, "rear": 0.0}[old["type"]]
        tuning["differential"] = {
            "type": "legacy_four_wheel",
            "front_wheels": old["front_wheels"],
            "rear_wheels": old["rear_wheels"],
            "front": {"bias": old["front_bias"], "split": old["front_split"]},
            "rear": {"bias": old["rear_bias"], "split": old["rear_split"]},
            "centre": {"bias": old["center_bias"], "split": centre},
        }
    return tuning


def controls_of(command, neutral):
    controls = {name: value for name, value in command.items() if name != "step"}
    if "thrust" in controls:
        controls["thrust_0"], controls["thrust_1"] = controls.pop("thrust")
    if isinstance(gear := controls.get("gear"), int):
        controls["gear"] = gear - neutral
    elif gear in DIRECT_GEARS:
        controls["gear"] = DIRECT_GEARS[gear]
    return controls


def trace_row(scene, car, neutral, scale):
    state, row = car.read(), {"t": scene.time}
    for prefix, values in (
        ("p", state["position"] * scale),
        ("q", state["rotation"]),
        ("v", state["velocity"] * scale),
        ("w", state["angular_velocity"]),
    ):
        row |= {prefix + axis: value for axis, value in zip("xyzw", values, strict=False)}
    row["engine_speed"] = state["engine_speed"]
    row["gear"], row["asleep"] = int(state["gear"]) + neutral, int(state["asleep"])
    for i, wheel in enumerate(car.read_wheels()):
        for column, (channel, has_length) in WHEEL_COLUMNS.items():
            row[f"{column}{i}"] = wheel[channel] * (scale if has_length else 1)
    return row
