"""``Corrector``: compares the server's past with the client's, and mends the client's present.

Nothing is simulated again. A state from the server is set against the client's own of that tick,
and the error is carried on to the present. Its motion is mended at once, which nobody sees, and its
pose fades away. What becomes of a change of motion cannot be foretold, as tires or the ground may
take it out again, so no more is compared until the server tells of a tick after that change.

A body that rests elsewhere on the server glides there asleep, as other bodies may be in its way.
"""

from collections import OrderedDict
from typing import NamedTuple

import numpy as np

from sim.network.edits import Manner, Shift
from sim.network.params import SyncParams
from sim.network.roll import Roll, grown
from sim.network.states import (
    MOVE,
    SPIN,
    STATE,
    TURN,
    VELOCITY,
    Floats,
    Indices,
    Rows,
    difference,
    product,
    rotated,
    rotations_by,
    sizes,
)
from sim.network.vehicles import worth_mending
from sim.parameters.declare import LARGEST

_NEVER = -(2**40)
_AT_REST = 1e-3, 2e-3  # m and rad, within which a body rests where the server's does.
_DONE = 5e-4, 2e-4, 1e-3, 1e-3  # What is left of a correction below these is dropped.
_LONGEST_GUESS = 0.5  # s that motion is carried on for.


class _Past(NamedTuple):
    states: Rows
    faded: Floats


class Corrector:
    """All arrays are by slot."""

    def __init__(self, roll: Roll, dt: float) -> None:
        self._roll, self._dt = roll, dt
        self._pasts = OrderedDict[int, _Past]()  # By tick.
        self.heard, self.errors = np.zeros(0, STATE), np.zeros(0)
        self._heard_at, self._valid_from = np.zeros((2, 0), np.int64)
        self._glides = np.zeros(0, bool)
        self._is_new = np.zeros(0, bool)  # Heard, and not yet compared.
        self._is_known = np.zeros(0, bool)  # Whether it has ever been.
        self._pending = np.zeros((0, 4, 3))
        self._faded = np.zeros((0, 2, 3))  # The sum of all corrections to the pose.
        self._tick = 0

    def renew(self, slots: Indices) -> None:
        """Forget all about some slots."""
        size = len(self._roll.ids)
        self.heard = grown(self.heard, size, slots, np.zeros((), STATE))
        self._valid_from = grown(self._valid_from, size, slots, self._tick + 1)
        self._heard_at = grown(self._heard_at, size, slots, _NEVER)
        for name in "errors", "_is_new", "_is_known", "_glides", "_pending", "_faded":
            setattr(self, name, grown(getattr(self, name), size, slots, 0))

    def begin_again(self, tick: int) -> None:
        """Drop the past, as ticks are now counted from elsewhere."""
        self._pasts.clear()
        self._tick, self._valid_from[:], self._pending[:] = tick, tick, 0.0
        self._glides[:] = False

    def remember(self, tick: int, states: Rows, oldest: int) -> None:
        """Keep the present, and drop what is before a tick."""
        self._tick, self._pasts[tick] = tick, _Past(states, self._faded.copy())
        while next(iter(self._pasts)) < min(oldest, tick):
            self._pasts.popitem(last=False)

    def hear(self, tick: int, slots: Indices, states: Rows) -> None:
        """Take some of the server's states, unless later ones have overtaken them."""
        is_later = tick > self._heard_at[slots]
        slots = slots[is_later]
        stopped = slots[self._glides[slots] & ~states["asleep"][is_later]]
        self._glides[stopped], self._pending[stopped] = False, 0.0
        self.heard[slots], self._heard_at[slots], self._is_new[slots] = states[is_later], tick, True

    def shifts(
        self, params: SyncParams, newest: int | None, claimed: Indices, down: Floats
    ) -> tuple[list[Shift], Indices]:
        """Return this step's corrections, and the slots that snap.

        ``newest`` is the tick of an update that has just come. It also vouches for all that rests.
        """
        present, is_kinematic = self._pasts[self._tick].states, self._roll.is_kinematic
        is_open = (present["id"] != 0) & (self._heard_at > _NEVER)
        is_open[claimed], self._pending[claimed], self._glides[claimed] = False, 0.0, False
        ticks, rests = self._heard_at.copy(), self.heard["asleep"]
        if newest is not None:
            ticks[rests] = np.maximum(ticks[rests], newest)
        is_due = (self._is_new | (rests & (newest is not None))) & is_open & ~is_kinematic
        is_due &= (self._valid_from <= ticks) & (ticks <= self._tick)
        self._is_new &= ticks > self._tick

        is_far = np.zeros(len(present), bool)
        limits = np.array([params.snap_distance, params.snap_angle])
        for tick in self._pasts.keys() & set(ticks[is_due].tolist()):
            slots, past = np.flatnonzero(is_due & (ticks == tick)), self._pasts[tick]
            errors = difference(self.heard[slots], past.states[slots])
            left = errors[:, :VELOCITY] - (self._faded[slots] - past.faded[slots])
            self.errors[slots] = sizes(left[:, MOVE]) * self._is_known[slots]
            is_far[slots] = (sizes(left) > limits).any(1)
            is_off = (
                sizes(errors[:, :VELOCITY]) > _AT_REST + self.heard["slack"][slots, :VELOCITY]
            ).any(1)
            self._pending[slots] = 0.0
            self._begin_glides(slots[rests[slots] & is_off], present)
            self._plan(params, slots[~rests[slots]], errors[~rests[slots]], tick)
        snapped = np.flatnonzero(is_far & self._is_known)
        self._is_known |= is_due

        found = self._put(np.flatnonzero(is_far), down) + self._fade(params, present)
        return found + self._aim(params, np.flatnonzero(is_open & is_kinematic), present), snapped

    def _begin_glides(self, slots: Indices, present: Rows) -> None:
        self._glides[slots] = True
        self._pending[slots, :VELOCITY] = difference(self.heard[slots], present[slots])[
            :, :VELOCITY
        ]

    def _plan(self, params: SyncParams, slots: Indices, errors: Floats, tick: int) -> None:
        """Set what is pending for some moving bodies, from their errors at a tick."""
        heard, past, lag = self.heard[slots], self._pasts[tick], (self._tick - tick) * self._dt
        errors *= (1.0 - heard["slack"] / np.maximum(sizes(errors), heard["slack"]))[..., None]
        poses, drift = self._faded[slots] - past.faded[slots], np.zeros((len(slots), 2, 3))
        if len(cars := np.flatnonzero(self._roll.is_vehicle[slots])):
            # A vehicle goes where it points, so part of its velocity is mended with its heading.
            own, rolling = errors[cars], past.states["velocity"][slots[cars]]
            own[:, VELOCITY] -= np.cross(own[:, TURN], rolling)
            axes = (
                rotated(heard["rotation"][cars], self._roll.axes[slots[cars], it]) for it in (0, 1)
            )
            errors[cars] = own = worth_mending(own, *axes)
            astray = (own[:, TURN] - poses[cars, TURN]) * lag + own[:, TURN] * params.smoothing
            drift[cars, MOVE] = np.cross(astray, rolling)
        drift += errors[:, VELOCITY:] * min(lag, _LONGEST_GUESS)
        most = 0.5 * np.array([params.snap_distance, params.snap_angle])  # It may have bounced.
        errors[:, :VELOCITY] += drift * (most / np.maximum(sizes(drift), most))[..., None] - poses
        self._pending[slots] = errors
        self._valid_from[slots[errors[:, VELOCITY:].any((1, 2))]] = self._tick + 1

    def _guess(self, slots: Indices, ahead: int = 0, down: Floats | None = None) -> Rows:
        """Return the server's states, carried on to the present, but not any way ``down``."""
        states = self.heard[slots]
        ages = ((self._tick + ahead - self._heard_at[slots]) * self._dt).clip(0.0, _LONGEST_GUESS)
        moves = states["velocity"] * ages[:, None]
        if down is not None:
            moves -= np.maximum(moves @ down, 0.0)[:, None] * down
        states["position"] += moves
        states["rotation"] = product(
            rotations_by(states["spin"] * ages[:, None]), states["rotation"]
        )
        return states

    def _put(self, slots: Indices, down: Floats) -> list[Shift]:
        self._pending[slots], self._glides[slots] = 0.0, False
        self._valid_from[slots] = self._tick + 1
        states = self._guess(slots, down=down)
        resting = states["asleep"]
        return _shifts_to(states[resting], "to_rest") + _shifts_to(states[~resting], "to")

    def _fade(self, params: SyncParams, present: Rows) -> list[Shift]:
        self._pending[(sizes(self._pending) < _DONE).all(1)] = 0.0
        share = self._dt / (self._dt + params.smoothing)
        steps = self._pending * np.array([share, share, 1.0, 1.0])[:, None]
        self._pending, self._faded = self._pending - steps, self._faded + steps[:, :VELOCITY]
        vehicles = np.flatnonzero(self._roll.is_vehicle)
        steps[vehicles, VELOCITY] += np.cross(steps[vehicles, TURN], present["velocity"][vehicles])
        slots = np.flatnonzero(steps.any((1, 2)) & ~self._glides)
        changes = np.zeros(len(slots), STATE)
        changes["id"], changes["position"] = self._roll.ids[slots], steps[slots, MOVE]
        changes["rotation"] = rotations_by(steps[slots, TURN])
        changes["velocity"], changes["spin"] = steps[slots, VELOCITY], steps[slots, SPIN]
        return _shifts_to(changes, "by") + self._glide_on()

    def _glide_on(self) -> list[Shift]:
        slots = np.flatnonzero(self._glides)
        states, left = self.heard[slots], self._pending[slots]
        states["position"] -= left[:, MOVE]
        states["rotation"] = product(rotations_by(-left[:, TURN]), states["rotation"])
        self._glides[slots], self._valid_from[slots] = left.any((1, 2)), self._tick + 1
        return _shifts_to(states, "to_rest")

    def _aim(self, params: SyncParams, slots: Indices, present: Rows) -> list[Shift]:
        """Have kinematic bodies follow the server's, as no client can predict what moves them."""
        if not len(slots):
            return []
        errors, targets = difference(self._guess(slots), present[slots]), self._guess(slots, 1)
        self.errors[slots] = sizes(errors[:, MOVE])
        limits = params.snap_distance, params.snap_angle
        is_far = np.asarray((sizes(errors[:, :VELOCITY]) > limits).any(1))
        is_off = (sizes(errors[:, :VELOCITY]) > _DONE[:2]).any(1) | ~targets["asleep"]
        kept = params.smoothing / (self._dt + params.smoothing) * ~is_far[:, None]
        targets["position"] -= errors[:, MOVE] * kept
        targets["rotation"] = product(rotations_by(-errors[:, TURN] * kept), targets["rotation"])
        return _shifts_to(targets[is_far], "to_rest") + _shifts_to(
            targets[is_off & ~is_far], "towards"
        )


def _shifts_to(states: Rows, manner: Manner) -> list[Shift]:
    columns = (
        states[it].clip(-LARGEST, LARGEST).tolist()
        for it in ("position", "rotation", "velocity", "spin")
    )
    return [
        Shift(actor, manner, *map(tuple, parts))
        for actor, *parts in zip(states["id"].tolist(), *columns, strict=True)
    ]
