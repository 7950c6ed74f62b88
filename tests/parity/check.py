"""Compares our trace of a case with PhysX's. Tolerances are in metres, whatever the case's unit."""

import json
import math

import numpy as np


def errors_of(folder, rows):
    """Return (error, tolerance) for each of the case's measures."""
    case = json.loads((folder / "case.json").read_text())
    theirs = np.genfromtxt(folder / "trace.csv", delimiter=",", names=True)
    ours = np.array([tuple(row[name] for name in theirs.dtype.names) for row in rows], theirs.dtype)
    assert len(ours) == len(theirs)
    scale, yaw = case["length_scale"], "w" + case["frame"]["up"][1]
    jounces = [
        ours[name] - theirs[name] for name in theirs.dtype.names if name.startswith("jounce")
    ]
    speeds = [np.linalg.norm(vectors(trace, "v"), axis=1) for trace in (ours, theirs)]
    errors = {
        "position_m": np.linalg.norm(vectors(ours, "p") - vectors(theirs, "p"), axis=1).max()
        / scale,
        "speed_mps": abs(speeds[0] - speeds[1]).max() / scale,
        "yaw_rate_radps": abs(ours[yaw] - theirs[yaw]).max(),
        "jounce_rms_m": rms(jounces) / scale,
        "engine_speed_rms_radps": rms(ours["engine_speed"] - theirs["engine_speed"]),
        "gear_change_s": timing_error(ours, theirs, "gear"),
        "sleep_change_s": timing_error(ours, theirs, "asleep"),
    }
    return {name: (errors[name], limit) for name, limit in case["tolerance"].items()}


def exceeded(folder, rows):
    return {name: it for name, it in errors_of(folder, rows).items() if not it[0] <= it[1]}


def vectors(trace, prefix):
    return np.column_stack([trace[prefix + axis] for axis in "xyz"])


def rms(values):
    return math.sqrt(np.square(values).mean())


def timing_error(ours, theirs, column):
    """Return the largest gap between matching changes, or infinity if the changes differ."""
    a, b = (trace[np.diff(trace[column], prepend=np.nan) != 0] for trace in (ours, theirs))
    return abs(a["t"] - b["t"]).max() if np.array_equal(a[column], b[column]) else math.inf
