"""``Feed``: chooses what one client is sent, by priority and within its budget."""

from typing import NamedTuple

import numpy as np

from sim.network.channels import HEADERS
from sim.network.packets import CONTROLS_BYTES, MAX_COUNT, MAX_DATAGRAM, UPDATE_BYTES
from sim.network.packing import FINE, FRAME_BYTES, REST, coarse_bytes
from sim.network.params import SyncParams
from sim.network.roll import Roll, grown
from sim.network.states import Indices, Rows, sizes

_NEVER = -(2**40)
_NEAR = 10.0  # m from the client's car, at which a body has half its greatest weight.
_VEHICLE_WEIGHT = 4.0
_SURPLUS = 1.08  # A moving body is due so much more often than the least rate.
_MOST_DEBT = 3.0  # Updates.
_MOST_UNANSWERED = 256
_REORDERING = 3  # An update is lost once so many later ones have been heard.


class Choice(NamedTuple):
    """The slots for one update."""

    number: int
    fine: Indices
    resting: Indices
    coarse: Indices


class Feed:
    """A moving body is sent again and again, and a resting one until the client has it."""

    def __init__(self, roll: Roll) -> None:
        self._roll, self._number = roll, 0
        self._sent_at = np.zeros(0, np.int64)  # By slot: a tick.
        self._debts = np.zeros(0)  # The updates that are due, at the least rate. Losses add to it.
        self._owed = np.zeros(0, bool)  # Whether the client lacks its present state.
        self._unanswered: dict[
            int, tuple[int, Indices, Indices]
        ] = {}  # A tick, slots, and earlier ticks.
        self._allowance, self._counted = 0.0, -1  # In bytes.
        self.renew(np.arange(len(roll.ids)))

    def renew(self, slots: Indices) -> None:
        """Take some slots as never sent."""
        self._sent_at = grown(self._sent_at, len(self._roll.ids), slots, _NEVER)
        self._debts = grown(self._debts, len(self._roll.ids), slots, 1.0)
        self._owed = grown(self._owed, len(self._roll.ids), slots, True)

    def note_changes(self, changed: Rows) -> None:
        """Mark what has moved since the last round of updates."""
        self._owed |= changed

    def acknowledge(self, newest: int, earlier: int) -> None:
        """Have whatever was in a lost update count as unsent."""
        for number in [it for it in self._unanswered if it <= newest]:
            if number == newest or earlier >> (newest - number - 1) & 1:
                del self._unanswered[number]
            elif newest - number >= _REORDERING:
                self._lose(number)

    def _lose(self, number: int) -> None:
        tick, slots, before = self._unanswered.pop(number)
        self._debts[slots] += 1.0
        is_last = self._sent_at[slots] == tick
        self._sent_at[slots[is_last]], self._owed[slots[is_last]] = before[is_last], True

    def earn(self, params: SyncParams, seconds: float, sent: int) -> None:
        """Add the budget of some time, and take off all that the channel has really sent."""
        per_second, spent = 125.0 * params.budget, sent - self._counted if self._counted >= 0 else 0
        self._allowance = max(self._allowance - spent, -0.25 * per_second) + per_second * seconds
        self._allowance = min(self._allowance, 1.25 * per_second * seconds)
        self._counted = sent
        self._debts = np.minimum(self._debts + _SURPLUS * params.least_rate * seconds, _MOST_DEBT)

    def choices(
        self, params: SyncParams, states: Rows, tick: int, rate: float, car: int, taken: int
    ) -> list[Choice]:
        """Return a round of updates. ``taken`` bytes of each are already spoken for."""
        roll, own = self._roll, np.arange(len(states)) == car
        slots = np.flatnonzero((self._owed | own) & (states["id"] != 0))
        rows, ages = states[slots], (tick - self._sent_at[slots]) / rate
        is_vehicle, moving = roll.is_vehicle[slots], ~rows["asleep"]
        distances = sizes(rows["position"] - states["position"][car])
        weights = np.where(is_vehicle, _VEHICLE_WEIGHT, 1.0) * (0.05 + _NEAR / (_NEAR + distances))
        is_due = (debts := self._debts[slots]) >= 1.0
        order = np.lexsort((-ages * np.where(is_due, 1.0, weights), -debts * is_due, ~own[slots]))

        is_fine = moving & (
            own[slots] | roll.is_kinematic[slots] | (is_vehicle & (distances < 3 * _NEAR))
        )
        costs = np.where(is_fine, FINE.itemsize, coarse_bytes(rows[moving & ~is_fine]))
        costs = np.where(moving, costs, REST.itemsize) + CONTROLS_BYTES * is_vehicle
        fixed, left, found = UPDATE_BYTES + FRAME_BYTES + 1 + taken, self._allowance, list[Choice]()
        while not found or (len(order) and left > 0.5 * MAX_DATAGRAM):
            room = min(left - HEADERS, MAX_DATAGRAM) - fixed
            count = max(
                int(costs[order[:MAX_COUNT]].cumsum().searchsorted(room, "right")), not found
            )
            chosen, order = order[:count], order[count:]
            left -= HEADERS + fixed + costs[chosen].sum()
            kinds = is_fine[chosen], ~moving[chosen], (moving & ~is_fine)[chosen]
            found.append(
                Choice(self._note(slots[chosen], tick), *(slots[chosen[it]] for it in kinds))
            )
        return found

    def _note(self, slots: Indices, tick: int) -> int:
        self._number += 1
        self._unanswered[self._number] = tick, slots, self._sent_at[slots]
        self._sent_at[slots], self._owed[slots] = tick, False
        self._debts[slots] = np.maximum(self._debts[slots] - 1.0, 0.0)
        if len(self._unanswered) > _MOST_UNANSWERED:
            self._lose(next(iter(self._unanswered)))
        return self._number
