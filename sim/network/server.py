"""``Server``: the side whose scene is the truth."""

import contextlib
import hmac
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from typing import Protocol

import numpy as np

from sim.network.authority import Arbiter
from sim.network.channels import Channel
from sim.network.edits import Correct
from sim.network.facts import Chronicle, free_cloths
from sim.network.feed import Feed
from sim.network.messages import (
    MAX_REQUEST,
    PROTOCOL,
    Fact,
    Hello,
    Request,
    Welcome,
    message_bytes,
    message_from,
)
from sim.network.packets import ID_BYTES, MAX_DATAGRAM, Inputs, Update, inputs_from, update_bytes
from sim.network.packing import PacketError
from sim.network.params import SyncParams
from sim.network.roll import Roll, require_rate
from sim.network.states import STATE, Indices, Rows
from sim.network.vehicles import as_obeyed
from sim.parameters.validation import validated
from sim.scene.core import UnknownIdError
from sim.scene.handles import Actor, id_in
from sim.scene.scene import Scene
from sim.scene.taps import observe_edits
from sim.vehicle import Commands, Drive, Follow, Vehicle, vehicle_of

PACKET_RATE, PACKET_BURST = 240.0, 120.0  # A client sends at most 90 in a second.
PARKED = Commands(brake=1.0, handbrake=1.0, clutch=1.0)
_HELLO_TIME = 5.0  # s for a connection to say hello.
_SILENCE = 1.0  # s without inputs, after which a car is parked.
_FURTHEST_AHEAD = 5.0  # s
_LEAD_WINDOW = 0.5  # s
_SURVEY_RATE = 10.0  # Hz


class Door(Protocol):
    """Where clients come from, such as a ``quic.Listener``."""

    secret: str  # What they must know, if anything.

    def take_arrivals(self) -> Sequence[Channel]:
        """Return the connections made since the last call."""


class _Guest:
    """One connection. It has a vehicle once it has said hello, and a feed once it has a scene."""

    def __init__(self, channel: Channel, tick: int) -> None:
        self.channel, self.vehicle, self.heard_at = channel, 0, tick
        self.feed: Feed | None = None
        self.told: dict[Hashable, Fact] = {}
        self.credit, self.epoch, self.newest, self.restart_at = PACKET_BURST, 0, -1, 0
        self.commands: dict[int, Commands] = {}  # By tick.
        self.claims: dict[int, Rows] = {}
        self.leads = deque[tuple[int, int]]()  # Each with the tick at which it was measured.


class Server:
    """Call ``exchange`` before each step of its scene, which is ``1 / rate`` seconds long."""

    def __init__(
        self,
        scene: Scene,
        seats: Sequence[Vehicle],
        params: SyncParams | None = None,
        *,
        rate: float = 60.0,
        door: Door | None = None,
        greeting: bytes = b"",
        on_restart: Callable[[int], object] | None = None,
    ) -> None:
        """Each client gets a free one of ``seats``, and must build the scene as it now is."""
        self._seats = [id_in(scene._gate, it, "seats") for it in seats]
        self._welcome = validated(Welcome(0, rate, params or SyncParams(), greeting), Welcome)
        self.scene, self.params, self.tick = scene, self._welcome.params, 0
        self.dropped = Counter[str]()  # Packets, by the reason.
        self._rate, self._door, self._on_restart = self._welcome.rate, door, on_restart
        self._guests: list[_Guest] = []
        self._roll, self._arbiter = Roll(scene, self._renew), Arbiter(self._rate)
        self.chronicle, self._last_sent = Chronicle(scene), np.zeros(0, STATE)
        observe_edits(scene, self._roll.follow)
        free_cloths(scene)

    @property
    def players(self) -> list[int]:
        """The ids of the vehicles that clients have."""
        return [it.vehicle for it in self._guests if it.vehicle]

    @property
    def owners(self) -> dict[int, int]:
        """For each claimed body's id, that of the car of the client which has authority over it."""
        return {actor: car for actor, car in self._arbiter.owners(self.tick).items() if car}

    def admit(self, channel: Channel) -> None:
        """Take a new connection. Those of the door are taken without this."""
        self._guests.append(_Guest(channel, self.tick))

    def greet_now(self) -> None:
        """Answer those that have said hello, without waiting for the next exchange."""
        for guest in self._guests:
            self._hear(guest)

    def overrule(self, actor: Actor) -> None:
        """Take a body back from any client that has authority over it, for a second."""
        self._arbiter.overrule(id_in(self.scene._gate, actor, "actor"), self.tick)

    def close(self) -> None:
        """Send every client away."""
        for guest in self._guests:
            guest.channel.close("the server has stopped")

    def exchange(self) -> None:
        """Hear the clients, make their inputs for the coming step, and send what is due."""
        if self.tick:
            require_rate(self.scene, self._rate)
        for channel in self._door.take_arrivals() if self._door else ():
            self.admit(channel)
        for guest in self._guests:
            self._hear(guest)
            if guest.vehicle:
                self._obey(guest)
        self._guests = [it for it in self._guests if not it.channel.closed]
        if self.tick % (period := max(round(self._rate / self.params.send_rate), 1)) == 0:
            self._send_bodies(period / self._rate)
        if self.tick % max(round(self._rate / _SURVEY_RATE), 1) == 0:
            self._send_facts()
        self.tick += 1

    def _renew(self, slots: Indices) -> None:
        for guest in self._guests:
            if guest.feed:
                guest.feed.renew(slots)

    def _hear(self, guest: _Guest) -> None:
        guest.credit = min(guest.credit + PACKET_RATE / self._rate, PACKET_BURST)
        channel = guest.channel
        kinds = (
            (channel.take_messages(), MAX_REQUEST, self._answer),
            (channel.take_datagrams(), MAX_DATAGRAM, self._take_inputs),
        )
        for packets, most, take in kinds:
            for packet in packets:
                if guest.credit < 1.0:
                    self.dropped["too frequent"] += 1
                    continue
                guest.credit -= 1.0
                if len(packet) > most:
                    self.dropped["oversized"] += 1
                    continue
                try:
                    take(guest, packet)
                except PacketError:
                    self.dropped["malformed"] += 1
        if not guest.vehicle and self.tick - guest.heard_at > _HELLO_TIME * self._rate:
            channel.close("it did not say hello")

    def _answer(self, guest: _Guest, data: bytes) -> None:
        request = message_from(data, Request)
        if guest.channel.closed or isinstance(request, Hello) == bool(guest.vehicle):
            raise PacketError("it is out of turn")
        if isinstance(request, Hello):
            self._greet(guest, request)
        elif self._on_restart and self.tick >= guest.restart_at:
            guest.restart_at = self.tick + round(self._rate)
            self._arbiter.overrule(guest.vehicle, self.tick)
            with contextlib.suppress(UnknownIdError):  # It may just have been removed.
                self._on_restart(guest.vehicle)

    def _greet(self, guest: _Guest, hello: Hello) -> None:
        self._roll.read(self.params.small)
        secret = self._door.secret if self._door else ""
        free = [it for it in self._seats if it not in self.players and it in self._roll.slots]
        if hello.protocol != PROTOCOL:
            guest.channel.close("the server runs another version of Jounce")
        elif secret and not hmac.compare_digest(secret.encode(), hello.secret.encode()):
            guest.channel.close(
                "the join token is wrong" if hello.secret else "the server needs a join token"
            )
        elif not free:
            guest.channel.close("every vehicle is taken")
        else:
            guest.vehicle = free[0]
            self.scene.apply(Follow(guest.vehicle, None))
            welcome = Welcome(guest.vehicle, self._rate, self.params, self._welcome.greeting)
            guest.channel.tell(message_bytes(welcome))

    def _take_inputs(self, guest: _Guest, data: bytes) -> None:
        if not guest.vehicle:
            raise PacketError("it is out of turn")
        inputs = inputs_from(data)
        guest.feed = guest.feed or Feed(self._roll)
        guest.feed.acknowledge(inputs.heard, inputs.also_heard)
        if 0 < (inputs.epoch - guest.epoch) % 256 < 128:
            guest.epoch, guest.newest, guest.commands, guest.claims = inputs.epoch, -1, {}, {}
            guest.leads.clear()
        if inputs.epoch == guest.epoch:
            guest.heard_at = self.tick
            guest.leads.append((self.tick, inputs.tick - 1 - self.tick))
            while guest.leads[0][0] < self.tick - _LEAD_WINDOW * self._rate:
                guest.leads.popleft()
            if inputs.tick <= self.tick + _FURTHEST_AHEAD * self._rate:
                self._queue(guest, inputs)

    def _queue(self, guest: _Guest, inputs: Inputs) -> None:
        for tick, commands in enumerate(inputs.commands, inputs.tick - len(inputs.commands)):
            if tick >= self.tick:
                guest.commands[tick] = commands
        if guest.newest < inputs.tick <= self.tick:  # Late is better than never.
            guest.commands[self.tick] = inputs.commands[-1]
        if inputs.tick >= self.tick and len(inputs.claims):
            guest.claims[inputs.tick] = inputs.claims
        guest.newest = max(guest.newest, inputs.tick)

    def _obey(self, guest: _Guest) -> None:
        commands, claims = guest.commands.pop(self.tick, None), guest.claims.pop(self.tick, None)
        with self.scene._gate as core:
            if guest.vehicle not in core.rows:
                guest.channel.close("your vehicle has been removed")
                return
        is_silent = not guest.feed or self.tick - guest.heard_at > _SILENCE * self._rate
        commands = PARKED if guest.channel.closed or is_silent else commands
        if commands and commands != vehicle_of(self.scene, guest.vehicle).commands:
            self.scene.apply(Drive(guest.vehicle, commands))
        if claims is not None:
            states = self._roll.read(self.params.small)
            judged = self.params, guest.vehicle, claims, self._roll, states, self.tick
            if shifts := self._arbiter.judge(*judged):
                self.scene.apply(Correct(tuple(shifts)))

    def _send_bodies(self, seconds: float) -> None:
        states, before = self._roll.read(self.params.small), self._last_sent
        changed, self._last_sent = ~states["asleep"], states
        changed[: len(before)] |= states[: len(before)] != before
        for guest in self._guests:
            if guest.feed and guest.leads:
                guest.feed.note_changes(changed)
                guest.feed.earn(self.params, seconds, guest.channel.sent)
                self._send_to(guest, guest.feed, states)

    def _send_to(self, guest: _Guest, feed: Feed, states: Rows) -> None:
        roll, refused = self._roll, self._arbiter.refusals(guest.vehicle, self.tick)
        lead = max(-(2**31), min(2**31 - 1, *(it for _, it in guest.leads)))
        car, taken = roll.slots[guest.vehicle], ID_BYTES * len(refused)
        for number, *kinds in feed.choices(self.params, states, self.tick, self._rate, car, taken):
            slots = np.concatenate(kinds)
            vehicles = roll.ids[slots[roll.is_vehicle[slots] & (slots != car)]].tolist()
            controls = {
                it: as_obeyed(self.scene, it, vehicle_of(self.scene, it).commands)
                for it in vehicles
            }
            head = guest.epoch, self.tick, number, lead, controls, refused
            guest.channel.send(update_bytes(Update(*head, *(states[it] for it in kinds))))

    def _send_facts(self) -> None:
        self._roll.read(self.params.small)
        self.chronicle.survey(self.tick / self._rate, self._roll.slots)
        for guest in (it for it in self._guests if it.feed):
            for fact in self.chronicle.news_for(guest.told):
                guest.channel.tell(message_bytes(fact))
