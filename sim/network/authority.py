"""The second scheme: a client claims what it touches, and the server grants or overrules that."""

from collections.abc import Sequence

from sim.network.edits import Shift
from sim.network.packets import MAX_CLAIMS
from sim.network.params import SyncParams
from sim.network.roll import Roll
from sim.network.states import Rows, sizes
from sim.scene.scene import Scene

_HOLD = 1.0  # s that a client keeps a body after touching it, and leaves one that was refused.
_LAPSE = 0.5  # s that the server keeps an owner, or a refusal, without a further claim.
_MOST_GAIN = 30.0  # m/s, and rad/s, by which a claim may differ from the server's motion.


class Claimant:
    """The client's side. All times are ticks."""

    def __init__(self, car: int, rate: float) -> None:
        self._car, self._hold = car, round(_HOLD * rate)
        self._touched: dict[int, int] = {}
        self._barred: dict[int, int] = {}
        self.overruled = 0

    def give_up(self, actors: Sequence[int], tick: int) -> None:
        """Leave some bodies to the server for a while."""
        for actor in actors:
            self.overruled += self._touched.pop(actor, None) is not None
            self._barred[actor] = tick + self._hold

    def claims(self, scene: Scene, roll: Roll, tick: int) -> list[int]:
        """Return the ids of its car, and of what that has lately touched, directly or not."""
        self._barred = {
            it: end for it, end in self._barred.items() if tick < end <= tick + self._hold
        }
        contacts = scene.read_contacts()
        firsts, seconds, reached = contacts["first"], contacts["second"], [self._car]
        for actor in reached:
            for other in {*seconds[firsts == actor].tolist(), *firsts[seconds == actor].tolist()}:
                slot = roll.slots.get(other)
                is_loose = slot is not None and not (
                    roll.is_vehicle[slot] or roll.is_kinematic[slot]
                )
                if is_loose and other not in reached and len(reached) < MAX_CLAIMS:
                    reached.append(other)
        touched = dict.fromkeys(reached, tick)
        touched |= {it: last for it, last in self._touched.items() if it not in touched}
        kept = [
            (actor, last)
            for actor, last in touched.items()
            if 0 <= tick - last < self._hold and actor in roll.slots and actor not in self._barred
        ]
        self._touched = dict(kept[:MAX_CLAIMS])
        return [*self._touched]


class Arbiter:
    """The server's side. A client is known by the id of its car."""

    def __init__(self, rate: float) -> None:
        self._lapse, self._hold = round(_LAPSE * rate), round(_HOLD * rate)
        self._owners: dict[int, tuple[int, int]] = {}  # By body: a client, and until when.
        self._refused: dict[tuple[int, int], int] = {}  # By client and body: until when.

    def owners(self, tick: int) -> dict[int, int]:
        """Return the client that has each claimed body, or 0 where the server has overruled."""
        self._owners = {it: held for it, held in self._owners.items() if held[1] > tick}
        return {actor: client for actor, (client, _) in self._owners.items()}

    def overrule(self, actor: int, tick: int) -> None:
        """Take a body from whoever has it, and refuse all claims to it for a while."""
        self._owners[actor] = 0, tick + self._hold

    def refusals(self, client: int, tick: int) -> tuple[int, ...]:
        """Return what a client must be told that it cannot have."""
        self._refused = {it: end for it, end in self._refused.items() if end > tick}
        return tuple(actor for own, actor in self._refused if own == client)[:MAX_CLAIMS]

    def judge(
        self, params: SyncParams, client: int, claims: Rows, roll: Roll, states: Rows, tick: int
    ) -> list[Shift]:
        """Return the shifts for the claims that stand."""
        slots, owners, shifts = roll.slots_of(claims["id"]), self.owners(tick), []
        claims, slots = claims[slots >= 0], slots[slots >= 0]
        own, car = states[slots], states["position"][roll.slots[client]]
        is_fair = sizes(claims["position"] - own["position"]) <= params.overrule_distance
        is_fair &= sizes(own["position"] - car) <= params.claim_reach
        for name in "velocity", "spin":
            is_fair &= sizes(claims[name] - own[name]) <= _MOST_GAIN
        is_fair &= ~roll.is_kinematic[slots] & (~roll.is_vehicle[slots] | (claims["id"] == client))
        for claim, fair in zip(claims, is_fair & (params.scheme == "authority"), strict=True):
            actor = int(claim["id"])
            if (
                fair
                and owners.get(actor, client) == client
                and (client, actor) not in self._refused
            ):
                self._owners[actor] = client, tick + self._lapse
                parts = (
                    tuple(claim[it].tolist()) for it in ("position", "rotation", "velocity", "spin")
                )
                shifts.append(Shift(actor, "to", *parts))
            else:
                self._refused.setdefault((client, actor), tick + self._lapse)
        return shifts
