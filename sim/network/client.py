"""``Client``: the side that predicts, and is corrected."""

import contextlib
import time
from collections import Counter, deque

import numpy as np
from msgspec.structs import replace

from sim.maths.vector import unit
from sim.network.authority import Claimant
from sim.network.channels import Channel
from sim.network.correcting import Corrector
from sim.network.edits import Correct, Report, Sighting
from sim.network.facts import Follower, free_cloths
from sim.network.messages import (
    PROTOCOL,
    AskRestart,
    Fact,
    Hello,
    Welcome,
    message_bytes,
    message_from,
)
from sim.network.packets import MAX_COMMANDS, Inputs, Update, as_sent, inputs_bytes, update_from
from sim.network.packing import PacketError
from sim.network.roll import Roll, require_rate
from sim.network.states import STATE, Indices, Rows
from sim.network.vehicles import as_obeyed
from sim.parameters.paths import ParameterError
from sim.scene.scene import Scene
from sim.scene.taps import observe_edits, stop_observing
from sim.vehicle import Commands, Drive, vehicle_of

_SEND_RATE = 60.0  # Hz
_REPEATS = 8  # How many packets each command goes in.
_MARGIN = 3  # How many packets early its inputs are meant to be.
_MOST_ADRIFT = 0.5  # s; any further from that, and it resets its tick rather than change its pace.
_MOST_HURRY = 0.2
_REORDERING, _LONGEST_LAG = 0.25, 4.0  # s
_MOST_STRANGERS = 1000
_JOINT_RATE = 10.0  # Hz


class JoinError(ConnectionError):
    """The server cannot be reached, or has refused."""


def say_hello(channel: Channel, secret: str = "") -> None:
    """Ask for a seat."""
    channel.tell(message_bytes(Hello(PROTOCOL, secret)))


def await_welcome(channel: Channel, timeout: float = 60.0) -> Welcome:
    """Return the server's answer to ``say_hello``, or raise JoinError."""
    end = time.monotonic() + timeout
    while not (messages := channel.take_messages()):
        if channel.closed or time.monotonic() > end:
            raise JoinError(channel.closed or "the server does not answer")
        time.sleep(0.01)
    try:
        welcome: Welcome = message_from(messages[0], Welcome)
    except PacketError as error:
        raise JoinError(f"the server's welcome cannot be read: {error}") from None
    return welcome


class Client:
    """Drive ``car`` as any vehicle, and call ``exchange`` before each step.

    Take ``pace`` times the server's rate of steps, so that inputs reach it just in time.
    """

    def __init__(self, scene: Scene, channel: Channel, welcome: Welcome) -> None:
        """Take a scene that is as the server's was when that began."""
        self.scene, self.channel, self.params = scene, channel, welcome.params
        self.car, self._rate = vehicle_of(scene, welcome.vehicle), welcome.rate
        self.tick, self.pace, self.report = 0, 1.0, Report()
        self.is_in_step = False  # Whether its tick has been set from the server's.
        self.claimed: list[int] = []
        self.heard = np.zeros(0, STATE)  # What came in the last exchange.
        self.dropped = Counter[str]()
        self.follower = Follower(scene, welcome.vehicle)
        self._claimant = Claimant(welcome.vehicle, welcome.rate)
        self._roll = Roll(scene, lambda slots: self._corrector.renew(slots))
        self._corrector = Corrector(self._roll, 1.0 / welcome.rate)
        self._period = max(round(welcome.rate / _SEND_RATE), 1)
        self._commands = deque[Commands](maxlen=min(_REPEATS * self._period, MAX_COMMANDS))
        self._strangers: dict[int, tuple[int, Rows]] = {}  # By the server's id: a tick and a rest.
        self._has_left = False
        self._applied: Commands | None = None  # For the last step.
        self._epoch = self._newest = self._earlier = self._server_tick = 0
        self._totals = deque([(channel.received, 0)], max(round(welcome.rate), 1) + 1)
        observe_edits(scene, self._roll.follow)

    @property
    def margin(self) -> int:
        """The ticks by which its inputs are meant to be early."""
        return _MARGIN * self._period

    @property
    def sightings(self) -> tuple[Sighting, ...]:
        """The poses among ``heard``."""
        columns = (self.heard[it].tolist() for it in ("id", "position", "rotation"))
        return tuple(
            Sighting(it, tuple(at), tuple(turn)) for it, at, turn in zip(*columns, strict=True)
        )

    def close(self) -> None:
        """Leave the server. The scene can go on alone."""
        self.channel.close("the client has left")
        if not self._has_left:
            self._has_left = True
            stop_observing(self.scene, self._roll.follow)
            free_cloths(self.scene)

    def ask_restart(self) -> None:
        """Ask the server to put its car back at the start."""
        self.channel.tell(message_bytes(AskRestart()))

    def exchange(self) -> None:
        """Hear the server, correct the scene, and send what the car did in the last step."""
        if self.channel.closed:
            self.pace, self.heard = 1.0, self.heard[:0]
            self.close()
            return
        if self._applied:
            require_rate(self.scene, self._rate)
        self._learn_facts()
        states, updates = self._roll.read(self.params.small), self._take_updates()
        newest = updates[-1] if updates and updates[-1].number == self._newest else None
        if newest:
            self._keep_time(newest)
        oldest = max(
            self._server_tick - _REORDERING * self._rate, self.tick - _LONGEST_LAG * self._rate
        )
        self._corrector.remember(self.tick, states, int(oldest))
        self._meet_strangers()
        self.heard = np.concatenate([np.zeros(0, STATE), *map(self._hear, updates)])
        claims = self.params.scheme == "authority" and self.is_in_step
        self.claimed = self._claimant.claims(self.scene, self._roll, self.tick) if claims else []
        claimed = self._roll.slots_of(np.array(self.claimed))
        down = np.array(unit(self.scene.settings.gravity))
        shifts, snapped = self._corrector.shifts(self.params, newest and newest.tick, claimed, down)
        if shifts:
            self.scene.apply(Correct(tuple(shifts)))
        self._send(states[claimed])
        self._take_stock(snapped)
        self.tick += 1

    def _learn_facts(self) -> None:
        for message in self.channel.take_messages():
            try:
                self.follower.learn(message_from(message, Fact))
            except (PacketError, ParameterError, LookupError):
                self.dropped["unusable facts"] += 1
        if self.is_in_step and self.tick % max(round(self._rate / _JOINT_RATE), 1) == 0:
            self.follower.mind_joints(self.tick / self._rate)

    def _take_updates(self) -> list[Update]:
        updates = []
        for datagram in self.channel.take_datagrams():
            try:
                updates.append(update_from(datagram))
            except PacketError:
                self.dropped["malformed"] += 1
        updates.sort(key=lambda it: it.number)
        return [it for it in updates if self._acknowledge(it)]

    def _acknowledge(self, update: Update) -> bool:
        """Note an update as heard, and tell whether it is other than the newest again."""
        gap = update.number - self._newest
        if gap > 0:
            self._earlier = (self._earlier << 1 | 1) << min(gap - 1, 32) & 0xFFFFFFFF
            self._newest = update.number
        elif -32 <= gap < 0:
            self._earlier |= 1 << -gap - 1
        return gap != 0

    def _keep_time(self, update: Update) -> None:
        self._server_tick = update.tick
        if update.epoch != self._epoch:
            return
        late = self.margin - update.lead
        if not self.is_in_step or abs(late) > _MOST_ADRIFT * self._rate:
            self.tick, self._epoch = max(self.tick + late, 0), (self._epoch + 1) % 256
            self.pace, self.is_in_step = 1.0, True
            self._commands.clear()
            self._corrector.begin_again(self.tick)
            return
        # It hears of a change only a lag later, so it must not hurry much in that time.
        hurry = late / (self._rate + 2.0 * max(self.tick - update.tick, 0))
        self.pace = 1.0 + max(-_MOST_HURRY, min(hurry, _MOST_HURRY))

    def _take_states(self, tick: int, states: Rows) -> Rows:
        """Return those of known bodies, with their ids here."""
        states["id"] = [*map(self.follower.local_id, states["id"].tolist())]
        slots = self._roll.slots_of(states["id"])
        self._corrector.hear(tick, slots[slots >= 0], states[slots >= 0])
        return np.asarray(states[slots >= 0])

    def _meet_strangers(self) -> None:
        """Take the rests that outran the news of their actors. They are not sent twice."""
        for actor in [*filter(self.follower.local_id, self._strangers)]:
            tick, state = self._strangers.pop(actor)
            self._take_states(tick, np.array([state], STATE))
        while len(self._strangers) > _MOST_STRANGERS:
            del self._strangers[next(iter(self._strangers))]

    def _hear(self, update: Update) -> Rows:
        local_id = self.follower.local_id
        self._strangers |= {
            int(it["id"]): (update.tick, it) for it in update.resting if not local_id(it["id"])
        }
        states = self._take_states(
            update.tick, np.concatenate([update.fine, update.resting, update.coarse])
        )
        self._claimant.give_up([local_id(it) for it in update.refused], self.tick)
        for vehicle, commands in (
            update.controls.items() if update.tick >= self._server_tick else ()
        ):
            with contextlib.suppress(LookupError):
                if vehicle != self.car.id and vehicle_of(self.scene, vehicle).commands != commands:
                    self.scene.apply(Drive(vehicle, commands))
        return states

    def _send(self, claims: Rows) -> None:
        if self._applied:
            self._commands.append(as_obeyed(self.scene, self.car.id, self._applied))
        self._applied = as_sent(wanted := self.car.commands)
        if self._applied != wanted:
            self.scene.apply(Drive(self.car.id, self._applied))
        if self._commands and self.tick % self._period == 0:
            claims = claims[~claims["asleep"] & (claims["id"] != 0)]
            claims["id"] = [self.follower.server_ids.get(it, it) for it in claims["id"].tolist()]
            head = self._epoch, self.tick % 2**32, self._newest, self._earlier
            self.channel.send(inputs_bytes(Inputs(*head, (*self._commands,), claims)))

    def _take_stock(self, snapped: Indices) -> None:
        report, errors, car = self.report, self._corrector.errors, self._roll.slots[self.car.id]
        self._totals.append((self.channel.received, self._totals[-1][1] + len(self.heard)))
        received, updates = np.subtract(self._totals[-1], self._totals[0]).tolist()
        if len(self.heard):
            report = replace(
                report,
                error=float(errors[self._roll.slots_of(self.heard["id"])].max()),
                car_error=float(errors[car]),
                lag=max(self.tick - self._server_tick, 0) / self._rate,
            )
        self.report = replace(
            report,
            snaps=report.snaps + len(snapped),
            car_snaps=report.car_snaps + int(car in snapped),
            bandwidth=received / 125.0,
            updates=updates,
            claims=len(self.claimed),
            overruled=self._claimant.overruled,
        )
