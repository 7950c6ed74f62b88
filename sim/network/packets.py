"""The two datagrams: a client's inputs, and the server's update. Parsing trusts nothing."""

import struct
from typing import NamedTuple

from sim.network.packing import (
    FINE,
    REST,
    PacketError,
    packed,
    packed_coarsely,
    unpacked,
    unpacked_coarsely,
)
from sim.network.states import Rows
from sim.vehicle import Commands
from sim.vehicle.parameters.drive import MAX_GEARS

MAX_DATAGRAM = 1130  # Bytes. With QUIC's own, it fits the least that any path carries.
MAX_CLAIMS, MAX_COMMANDS, MAX_COUNT = 12, 64, 255
_INPUTS, _UPDATE = 1, 2
_INPUTS_HEAD = struct.Struct("<BBIIIBB")
_UPDATE_HEAD = struct.Struct("<BBIIi5B")
_COMMANDS, _ID = struct.Struct("<4B4b"), struct.Struct("<I")
_AUTOMATIC = -128  # In place of a gear.
UPDATE_BYTES, CONTROLS_BYTES, ID_BYTES = _UPDATE_HEAD.size, _ID.size + _COMMANDS.size, _ID.size


class Inputs(NamedTuple):
    """It names no vehicle: the server knows whose it is."""

    epoch: int  # It rises, modulo 256, whenever the client resets its tick.
    tick: int  # That of the claims. The last of the commands led up to it.
    heard: int  # The number of the newest update that it has had.
    also_heard: int  # A bit for each of the 32 before that.
    commands: tuple[Commands, ...]  # Earlier ones are repeated, in case they were lost.
    claims: Rows


class Update(NamedTuple):
    """Some bodies, as they were at a tick."""

    epoch: int  # The client's, as the lead was measured.
    tick: int
    number: int  # From 1, for each client.
    lead: int  # The fewest ticks by which inputs have lately been early.
    controls: dict[int, Commands]  # By vehicle.
    refused: tuple[int, ...]  # The bodies whose claims are overruled.
    fine: Rows
    resting: Rows
    coarse: Rows


def _commands_bytes(it: Commands) -> bytes:
    pedals = (round(255 * level) for level in (it.throttle, it.brake, it.handbrake, it.clutch))
    levers = (round(127 * level) for level in (it.steer, it.thrust_0, it.thrust_1))
    return _COMMANDS.pack(*pedals, *levers, _AUTOMATIC if it.automatic else it.gear_request)


def _commands_from(data: bytes) -> Commands:
    throttle, brake, handbrake, clutch, *levers, gear = _COMMANDS.unpack(data)
    if min(levers) < -127 or not (gear == _AUTOMATIC or abs(gear) <= MAX_GEARS):
        raise PacketError("a control is out of range")
    steer, thrust_0, thrust_1 = (it / 127 for it in levers)
    automatic = gear == _AUTOMATIC
    pedals = throttle / 255, brake / 255, handbrake / 255
    return Commands(
        *pedals, steer, clutch / 255, automatic, gear * (not automatic), thrust_0, thrust_1
    )


def as_sent(commands: Commands) -> Commands:
    """Return commands as the server will have them, which is what a client must predict with."""
    return _commands_from(_commands_bytes(commands))


class _Reader:
    def __init__(self, data: bytes, kind: int, head: struct.Struct) -> None:
        if not head.size <= len(data) <= MAX_DATAGRAM or data[0] != kind:
            raise PacketError("it has the wrong size or kind")
        self.head, self.rest = head.unpack_from(data)[1:], data[head.size :]

    def take(self, size: int) -> bytes:
        if size > len(self.rest):
            raise PacketError("it ends too soon")
        part, self.rest = self.rest[:size], self.rest[size:]
        return part

    def take_id(self) -> int:
        return int(_ID.unpack(self.take(_ID.size))[0])

    def take_commands(self) -> Commands:
        return _commands_from(self.take(_COMMANDS.size))


def inputs_bytes(it: Inputs) -> bytes:
    """Return a client's datagram."""
    head = _INPUTS_HEAD.pack(_INPUTS, *it[:4], len(it.commands), len(it.claims))
    return b"".join([head, *map(_commands_bytes, it.commands), packed(it.claims, FINE)])


def inputs_from(data: bytes) -> Inputs:
    """Parse one, or raise PacketError."""
    reader = _Reader(data, _INPUTS, _INPUTS_HEAD)
    epoch, tick, heard, also_heard, count, claims = reader.head
    size = count * _COMMANDS.size + claims * FINE.itemsize
    if not (0 < count <= MAX_COMMANDS and claims <= MAX_CLAIMS and len(reader.rest) == size):
        raise PacketError("its counts do not fit")
    commands = tuple(reader.take_commands() for _ in range(count))
    return Inputs(epoch, tick, heard, also_heard, commands, unpacked(reader.rest, FINE))


def update_bytes(it: Update) -> bytes:
    """Return a server's datagram."""
    parts = [_UPDATE_HEAD.pack(_UPDATE, *it[:4], *map(len, it[4:]))]
    parts += [_ID.pack(vehicle) + _commands_bytes(own) for vehicle, own in it.controls.items()]
    parts += map(_ID.pack, it.refused)
    states = packed(it.fine, FINE), packed(it.resting, REST), packed_coarsely(it.coarse)
    return b"".join([*parts, *states])


def update_from(data: bytes) -> Update:
    """Parse one, or raise PacketError."""
    reader = _Reader(data, _UPDATE, _UPDATE_HEAD)
    epoch, tick, number, lead, vehicles, refusals, fine, resting, coarse = reader.head
    return Update(
        epoch,
        tick,
        number,
        lead,
        {reader.take_id(): reader.take_commands() for _ in range(vehicles)},
        tuple(reader.take_id() for _ in range(refusals)),
        unpacked(reader.take(fine * FINE.itemsize), FINE),
        unpacked(reader.take(resting * REST.itemsize), REST),
        unpacked_coarsely(reader.rest, coarse),
    )
