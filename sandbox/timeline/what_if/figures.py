"""The table that sets some tracks beside the original's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandbox.timeline.what_if.track import Floats, Track

GRAVITY = 9.81
BOTTOMED_OUT = 0.999  # Of the travel.
PARTED = 0.1  # m
_PEAK_SECONDS = 0.1  # A peak is a mean over this long, so that a knock is not taken for grip.


class Figure(NamedTuple):
    """A row of the table, with a value for each track that has one."""

    name: str
    unit: str
    meaning: str
    values: list[float | None]
    decimals: int = 2
    absent: str = ""  # What stands for a value of None.


def figures_of(tracks: Sequence[Track]) -> list[Figure]:
    """Return the rows for some tracks, of which the first is the original."""
    original, *others = tracks
    rows = _vehicle_figures(tracks) if all(it.train for it in tracks) else _scene_figures(tracks)
    meaning = "The first time at which any actor is not just where it was in the original."
    times = [None, *(first_difference(original, it) for it in others)]
    known = all(it.poses and it.rate == original.rate for it in tracks)
    return [*rows, Figure("First differs", "s", meaning, times, absent="never" * known)]


def _vehicle_figures(tracks: Sequence[Track]) -> list[Figure]:
    odometers = [_odometer(it) for it in tracks]
    common = min(it[-1] for it in odometers)
    gaps = [_gaps(tracks[0], it) for it in tracks[1:]]
    partings = [_first_time(tracks[0], it > PARTED) for it in gaps]
    return [
        Figure(
            f"Time for {common:.0f} m",
            "s",
            "How long each took to go as far as all of them went.",
            [_time_to(common, *it) for it in zip(odometers, tracks, strict=True)],
        ),
        Figure("Distance", "m", "How far it went.", [it[-1] for it in odometers], 1),
        Figure(
            "Top speed",
            "km/h",
            "Forward or in reverse.",
            [3.6 * abs(it.vehicles["speed"][:, 0]).max() for it in tracks],
            1,
        ),
        Figure(
            "Peak lateral",
            "g",
            f"The greatest mean over {_PEAK_SECONDS:g} s, to either side.",
            [_peak_lateral(it) for it in tracks],
        ),
        Figure(
            "Bottom-outs",
            "",
            "How often a wheel came to the end of its travel.",
            [_bottom_outs(it) for it in tracks],
            0,
        ),
        Figure(
            "Furthest apart",
            "m",
            "From where the original was at the same time.",
            [None, *(np.nanmax(it, initial=0.0) for it in gaps)],
        ),
        Figure(
            "Parts",
            "s",
            f"When it was first more than {PARTED:g} m from the original.",
            [None, *partings],
            absent="never",
        ),
    ]


def _scene_figures(tracks: Sequence[Track]) -> list[Figure]:
    def greatest(name: str, scale: float) -> list[float | None]:
        columns = ({key.name: it for key, it in track.others.items()}.get(name) for track in tracks)
        return [None if it is None else scale * it.max() for it in columns]

    return [
        Figure("Deepest overlap", "mm", "Of any contact.", greatest("deepest_overlap", 1e3)),
        Figure("Widest joint gap", "mm", "Of any whole joint.", greatest("widest_joint_gap", 1e3)),
        Figure("Fastest actor", "m/s", "At any time.", greatest("fastest_actor", 1.0)),
    ]


def first_difference(original: Track, other: Track) -> float | None:
    """Return the first time at which some pose differs, if both are whole and at one rate."""
    if original.rate != other.rate:
        return None
    own = dict(enumerate(original.poses, original.first))
    differing = (at for at, it in enumerate(other.poses, other.first) if own.get(at, it) != it)
    step = next(differing, None)
    return None if step is None else step / other.rate


def _odometer(track: Track) -> Floats:
    """Go by speeds, as being put back at the start is no distance."""
    speeds = np.linalg.norm(track.vehicles["velocity"][:, 0], axis=1)
    return np.concatenate([[0.0], np.cumsum(speeds[1:] + speeds[:-1]) * (0.5 / track.rate)])


def _time_to(distance: float, odometer: Floats, track: Track) -> float:
    after = int(np.searchsorted(odometer, distance))
    if not after:
        return 0.0
    overshoot = (odometer[after] - distance) / (odometer[after] - odometer[after - 1])
    return float(after - overshoot) / track.rate


def _peak_lateral(track: Track) -> float:
    values = track.vehicles["lateral_acceleration"][:, 0]
    width = max(1, min(round(_PEAK_SECONDS * track.rate), len(values)))
    return float(abs(np.convolve(values, np.ones(width), "valid")).max()) / width / GRAVITY


def _bottom_outs(track: Track) -> int:
    wheels = [wheel for it in track.train for wheel in track.tuning.params_of(it).wheels]
    travels = np.array([it.suspension.travel for it in wheels])
    stopped = (track.wheels["jounce"] >= BOTTOMED_OUT * travels) & (travels > 0.0)
    return int((stopped[1:] & ~stopped[:-1]).sum())


def _gaps(original: Track, other: Track) -> Floats:
    """Return the distance between the two at each of the original's times, where both have it."""
    places = [np.interp(original.times, other.times, it, np.nan, np.nan) for it in other.path.T]
    return np.asarray(np.linalg.norm(np.transpose(places) - original.path, axis=1))


def _first_time(track: Track, happens: np.ndarray) -> float | None:
    return float(track.times[happens.argmax()]) if happens.any() else None
