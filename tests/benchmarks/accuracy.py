"""The accuracy scenes, each of which has an exact answer."""

import math

import numpy as np

import sim
from tests.benchmarks.rulers import POSITION, joint_gauge, mass_and_inertia, rotate, unrotate
from tests.benchmarks.setups import (
    DT,
    GRAVITY,
    UNIT_BOX,
    Setup,
    about_z,
    actor,
    chains,
    fixed,
    ground,
)


def path_of(engine, row, steps):
    """Return one actor's position after each step."""
    path = []
    for _ in range(steps):
        engine.step()
        path.append(engine.state([row])[0, POSITION])
    return np.array(path)


def column_stands(make, count, offset):
    places = [
        (offset * math.sin(1.7 * k), k + 0.5, offset * math.cos(2.3 * k)) for k in range(count)
    ]
    engine = make(Setup([ground(), *(actor(UNIT_BOX, place) for place in places)]))
    for _ in range(40):
        for _ in range(30):
            engine.step()
        if not math.dist(engine.state([count])[0, POSITION], places[-1]) < 0.5:
            return False
    return True


def column(make):
    def tallest(offset):
        standing = 0
        for count in (*range(1, 51), *range(55, 101, 5)):
            if not column_stands(make, count, offset):
                break
            standing = count
        return standing

    return {"tallest_aligned": tallest(0.0), "tallest_offset": tallest(0.02)}


def mass_ratio(make):
    result = {}
    for ratio in (1, 10, 100, 1000):
        boxes = actor(UNIT_BOX, (0, 0.5, 0)), actor(UNIT_BOX, (0, 1.5, 0), density=1000.0 * ratio)
        sink = 1e3 * (1.5 - path_of(make(Setup([ground(), *boxes])), 2, 600)[:, 1])
        result |= {f"final_sink_mm_{ratio}": sink[-60:].mean(), f"max_sink_mm_{ratio}": sink.max()}
    return result


def heavy_chain(make):
    result, link_mass = {}, mass_and_inertia(chains([0.0], 0.0).actors[1])[0]
    for name, angle in (("hanging", 0.0), ("swinging", math.pi / 2)):
        setup = chains([0.0], angle, end_mass=100 * link_mass)
        engine, gaps, stretch = make(setup), joint_gauge(setup, setup.joints), []
        for _ in range(600):
            engine.step()
            stretch.append(100 * gaps(engine).sum() / 10)
        result |= {f"{name}_final_pct": np.mean(stretch[-60:]), f"{name}_max_pct": np.max(stretch)}
    return result


def slide(make, degrees, steps, velocity=(0.0, 0.0, 0.0)):
    """Return how far a box has gone along a slope after each step."""
    tilt = about_z(math.radians(degrees))
    below, above = (rotate(tilt, (0, y, 0)).tolist() for y in (-1.0, 0.25))
    slope = fixed(sim.Box((50.0, 1.0, 50.0)), below, rotation=tilt)
    box = actor(sim.Box((0.5, 0.25, 0.5)), above, rotation=tilt, velocity=velocity)
    along = unrotate(tilt, path_of(make(Setup([slope, box])), 1, steps) - above)
    return np.hypot(along[:, 0], along[:, 2])


def incline(make):
    holds, slips = 0.0, 45.0
    for _ in range(13):
        middle = (holds + slips) / 2
        path = slide(make, middle, 180)
        holds, slips = (holds, middle) if path[-1] - path[59] > 0.01 else (middle, slips)
    steep, diagonal, exact_stop = math.radians(35), 5 / math.sqrt(2), 25 / GRAVITY
    slid, exact = slide(make, 35, 120)[-1], 2 * GRAVITY * (math.sin(steep) - 0.5 * math.cos(steep))
    return {
        "threshold_deg": (holds + slips) / 2,
        "slide_m": slid,
        "slide_error_pct": 100 * (slid / exact - 1),
        "stop_error_pct": 100 * (slide(make, 0, 120, (5.0, 0.0, 0.0))[-1] / exact_stop - 1),
        "stop_diagonal_error_pct": 100
        * (slide(make, 0, 120, (diagonal, 0.0, diagonal))[-1] / exact_stop - 1),
    }


def bounce(make):
    peaks = {}
    for drop in range(2, 11):
        ball = actor(sim.Sphere(0.5), (0.0, drop + 0.5, 0.0), restitution=0.8)
        heights = path_of(make(Setup([ground(restitution=0.8), ball])), 1, 200)[:, 1] - 0.5
        peaks[drop] = heights[np.argmax(np.diff(heights) > 0) :].max()
    errors = [100 * (peak / (0.64 * drop) - 1) for drop, peak in peaks.items()]
    return {
        "height_from_5m": peaks[5],
        "mean_error_pct": np.mean(errors),
        "worst_error_pct": max(errors, key=abs),
    }


def ccd(make):
    def tunnels(shot, enabled):
        start = (-10 - (shot + 0.5) / 20 * 200 * DT, 0.0, 0.0)
        ball = actor(sim.Sphere(0.05), start, velocity=(200.0, 0.0, 0.0))
        setup = Setup(
            [fixed(sim.Box((0.01, 2.0, 2.0)), (0.0, 0.0, 0.0)), ball], gravity=0.0, ccd=enabled
        )
        return bool(path_of(make(setup), 1, 15)[-1, 0] > 0)

    return {
        "shots": 20,
        "tunnelled_ccd_on": sum(tunnels(shot, True) for shot in range(20)),
        "tunnelled_ccd_off": sum(tunnels(shot, False) for shot in range(20)),
    }


SCENES = (column, mass_ratio, heavy_chain, incline, bounce, ccd)
